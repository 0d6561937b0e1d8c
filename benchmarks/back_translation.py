"""Back-translation as nlpaug's BackTranslationAug does it: greedily, 32 texts at a time, up to 300 tokens, unchecked.

nlpaug gives a model no instruction, so FLAN-T5 would not know what to do. This is its recipe in plain Transformers.
"""

from parapivot.basics.chunks import chunks

MODEL = "google/flan-t5-base"


def back_translate(texts):
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    for prompt in ("translate English to German: ", "translate German to English: "):
        results = []
        for batch in chunks(texts, 32):
            with torch.no_grad():
                tokens = tokenizer([prompt + text for text in batch], padding=True, return_tensors="pt")
                results += tokenizer.batch_decode(model.generate(**tokens, max_length=300), skip_special_tokens=True)
        texts = results
    return texts
