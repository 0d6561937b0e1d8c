"""The judge's three models, beside sentence-transformers and Transformers on the same ones, loading aside."""

import numpy as np

from benchmarks.support import clocked, data_folder, read_csv, report
from parapivot.analysis.judging.signals import _PROMPT, Signals, _as_a_sentence
from parapivot.basics.chunks import chunks
from parapivot.models.onnx import entailment, language_model
from parapivot.models.onnx.encoder import ENGLISH

COUNT = 400


def with_the_libraries():
    import torch
    from sentence_transformers import CrossEncoder, SentenceTransformer
    from transformers import AutoModelForCausalLM, AutoTokenizer

    encoder, classifier = SentenceTransformer(ENGLISH), CrossEncoder(entailment.MODEL)
    tokenizer = AutoTokenizer.from_pretrained(language_model.MODEL, split_special_tokens=True)
    reader = AutoModelForCausalLM.from_pretrained(language_model.MODEL, dtype=torch.float32)

    @torch.no_grad()
    def fluency(pairs):
        tidy = [tuple(map(_as_a_sentence, pair)) for pair in pairs]
        encoder.encode([text for pair in pairs for text in pair])
        classifier.predict([*tidy, *((b, a) for a, b in tidy)])
        rows = [(tokenizer.encode(_PROMPT.format(a)), tokenizer.encode(f'{b}"')) for a, b in tidy]
        means = np.zeros(len(rows))
        for batch in chunks(sorted(range(len(rows)), key=lambda at: sum(map(len, rows[at]))), 16):
            tokens = torch.nn.utils.rnn.pad_sequence([torch.tensor(rows[at][0] + rows[at][1]) for at in batch], True)
            states = reader.model(tokens).last_hidden_state
            for at, own in zip(batch, states, strict=True):
                context, ending = rows[at]
                scores = reader.lm_head(own[len(context) - 1 :][: len(ending)]).log_softmax(-1)
                means[at] = scores[range(len(ending)), ending].mean()
        return means

    return fluency


def main():
    pairs = sorted((row["utterance"], row["paraphrase"]) for row in read_csv(data_folder() / "judged/tpme.csv"))[:COUNT]
    signals, theirs = Signals(), with_the_libraries()
    signals.measure(pairs[:2])
    (ours, seconds), (exact, their_seconds) = clocked(lambda: signals.measure(pairs)), clocked(lambda: theirs(pairs))
    agreement = np.corrcoef(ours["fluency"], exact)[0, 1]
    report(
        f"The judge, {COUNT} pairs", seconds, f"the libraries (fluency correlates at {agreement:.3f})", their_seconds
    )
