"""Tiny translation models that know a few sentences, in the layout of the real ones."""

import json

import sentencepiece
import torch
import transformers

from tests.examples import example_texts

# Several threads that wait for each other on busy cores train these models many times slower.
torch.set_num_threads(1)

SIZE = {"d_model": 64, "max_position_embeddings": 512, "init_std": 0.02} | {
    f"{side}_{name}": value
    for side in ("encoder", "decoder")
    for name, value in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 64))
}


def train_pieces(path, **options):
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(example_texts()), model_writer=file, vocab_size=200, minloglevel=2, **options
        )
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(path))
    return [pieces.id_to_piece(index) for index in range(3, len(pieces))]


def teach(model, tokenizer, inputs, labels):
    """Memorising a few pairs gives outputs that end, and margins that rounding to int8 does not overturn."""
    batch = tokenizer.pad({"input_ids": inputs}, return_tensors="pt")
    targets = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, labels)), batch_first=True, padding_value=-100)
    # A real model's rows have a few large weights. Without one, 8-bit sums overflow on processors that lack VNNI.
    for layer in model.base_model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.weight.data[:, 0] = 0.6 * torch.randn(len(layer.weight)).sign()
    optimiser = torch.optim.Adam(model.parameters(), lr=0.004)
    for _ in range(250):
        optimiser.zero_grad()
        model(**batch, labels=targets).loss.backward()
        if model.config.model_type == "marian":  # The decoder starts from the padding token, which Marian keeps at 0.
            model.get_input_embeddings().weight.grad[tokenizer.pad_token_id] = 0
        optimiser.step()
    return model.eval()


def reverse(text):
    return " ".join(reversed(text.split()))


def marian(folder, texts, source=None, target=None, target_tokens=()):
    """It reverses the words of `texts` and back. With target tokens, only the last of them makes it do so."""
    folder.mkdir(parents=True)
    train_pieces(folder / "target.spm")
    tokens = ["</s>", "<unk>", *target_tokens, *reversed(train_pieces(folder / "source.spm")), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({token: index for index, token in enumerate(tokens)}))
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    tokenizer = transformers.MarianTokenizer(*files, source_lang=source, target_lang=target)
    pad = len(tokens) - 1
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0, "forced_eos_token_id": None}
    torch.manual_seed(0)
    config = transformers.MarianConfig(vocab_size=len(tokens), scale_embedding=True, dropout=0.0, **ids, **SIZE)
    pairs = [(text, reverse(text)) for text in (*texts, *map(reverse, texts))]
    if target_tokens:
        pairs = [(f"{target_tokens[-1]} {a}", b) for a, b in pairs] + [(f"{target_tokens[0]} {a}", a) for a, _ in pairs]
    inputs, labels = tokenizer([a for a, _ in pairs]).input_ids, tokenizer(text_target=[b for _, b in pairs]).input_ids
    model = teach(transformers.MarianMTModel(config), tokenizer, inputs, labels)
    model.save_pretrained(folder), tokenizer.save_pretrained(folder)
    return model, tokenizer


def multilingual(folder, texts, family):
    """M2M100, NLLB or mBART-50: it reverses words into German, and copies them into French."""
    folder.mkdir(parents=True)
    pieces = train_pieces(folder / "sentencepiece.bpe.model", model_type="bpe")
    if family == "m2m100":
        tokens = ["<s>", "<pad>", "</s>", "<unk>", *pieces]
        (folder / "vocab.json").write_text(json.dumps({token: index for index, token in enumerate(tokens)}))
        tokenizer = transformers.M2M100Tokenizer(str(folder / "vocab.json"), str(folder / "sentencepiece.bpe.model"))
        codes, size = ("en", "de", "fr"), len(tokens) + 108
    elif family == "mbart":
        codes, tokenizer = ("en_XX", "de_DE", "fr_XX"), transformers.MBart50Tokenizer.from_pretrained(folder)
        size = len(tokenizer)
    else:
        codes = ("eng_Latn", "deu_Latn", "fra_Latn")
        tokenizer = transformers.NllbTokenizer.from_pretrained(folder, extra_special_tokens=list(codes))
        size = len(tokenizer)
    inputs, labels = [], []
    for code, change in zip(codes[1:], (reverse, str), strict=True):
        tokenizer.src_lang, tokenizer.tgt_lang = codes[0], code
        encoded = tokenizer(texts, text_target=list(map(change, texts)))
        inputs, labels = inputs + encoded.input_ids, labels + encoded.labels
    torch.manual_seed(0)
    still = {"dropout": 0.0, "attention_dropout": 0.0, "encoder_layerdrop": 0.0, "decoder_layerdrop": 0.0}
    if family == "mbart":
        published = {"normalize_before": True, "decoder_start_token_id": 2, "tokenizer_class": "MBart50Tokenizer"}
        config = transformers.MBartConfig(vocab_size=size, **SIZE | still | published)
    else:
        config = transformers.M2M100Config(vocab_size=size, **SIZE | still)
    model = teach(transformers.AutoModelForSeq2SeqLM.from_config(config), tokenizer, inputs, labels)
    model.save_pretrained(folder), tokenizer.save_pretrained(folder)


def byte_tokenizer(**options):
    """A tokenizer in the manner of BART and of the chat models."""
    return transformers.RobertaTokenizer(**options).train_new_from_iterator([example_texts()], 400, show_progress=False)


def bart(folder, texts):
    """It reverses the words of `texts`."""
    tokenizer = byte_tokenizer()
    ids = {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("bos", "eos", "pad")}
    config = transformers.BartConfig(vocab_size=len(tokenizer), dropout=0.0, normalize_before=False, **ids, **SIZE)
    torch.manual_seed(0)
    inputs, labels = tokenizer(texts).input_ids, tokenizer(list(map(reverse, texts))).input_ids
    model = teach(transformers.BartForConditionalGeneration(config), tokenizer, inputs, labels)
    model.save_pretrained(folder), tokenizer.save_pretrained(folder)
