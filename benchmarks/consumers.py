"""Models that users might train on an export. Each takes rows of text, label and weight, and gives a function from
texts to labels and to its confidence in them."""

from functools import cache

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from parapivot.models.onnx.encoder import ENGLISH, Encoder, default_model


@cache
def _encoder(language):
    return Encoder(default_model(language))


@cache
def _vectors(texts, language):
    return _encoder(language).encode(texts)


def word_classifier(rows):
    """It ignores the weights, as Rasa and fastText would."""
    texts, labels, _ = zip(*rows, strict=True)
    model = make_pipeline(TfidfVectorizer(), LinearSVC(random_state=0)).fit(texts, labels)
    return lambda texts: (model.predict(texts), model.decision_function(texts).max(axis=1))


def embedding_classifier(rows, language="en"):
    texts, labels, weights = zip(*rows, strict=True)
    model = LogisticRegression(C=10, max_iter=1000).fit(_vectors(texts, language), labels, sample_weight=weights)

    def predict(texts):
        chances = model.predict_proba(_vectors(tuple(texts), language))
        return model.classes_[chances.argmax(axis=1)], chances.max(axis=1)

    return predict


def fine_tuned(rows, steps=300, batch_size=32):
    """MiniLM with a linear head. Every set gets the same number of steps, and rows are drawn by their weights."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.manual_seed(0)
    texts, labels, weights = zip(*rows, strict=True)
    names, classes = np.unique(labels, return_inverse=True)
    tokenizer, body = AutoTokenizer.from_pretrained(ENGLISH), AutoModel.from_pretrained(ENGLISH)
    head = torch.nn.Linear(body.config.hidden_size, len(names))

    def scores(some):
        batch = tokenizer(list(some), padding=True, truncation=True, max_length=32, return_tensors="pt")
        mask = batch.attention_mask[..., None]
        return head((body(**batch).last_hidden_state * mask).sum(1) / mask.sum(1))

    optimiser = torch.optim.AdamW(
        [{"params": body.parameters(), "lr": 3e-5}, {"params": head.parameters(), "lr": 5e-3}]
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    body.train()
    for drawn in np.random.default_rng(0).choice(len(texts), (steps, batch_size), p=np.array(weights) / sum(weights)):
        torch.nn.functional.cross_entropy(scores(texts[at] for at in drawn), torch.tensor(classes[drawn])).backward()
        optimiser.step(), schedule.step(), optimiser.zero_grad()
    body.eval()

    @torch.no_grad()
    def predict(texts):
        chances = torch.cat([scores(texts[at : at + 128]) for at in range(0, len(texts), 128)]).softmax(1).numpy()
        return names[chances.argmax(axis=1)], chances.max(axis=1)

    return predict
