"""What a corpus's unlabelled texts ask for that none of its labels covers.

A message is strange if it lies far from the examples and near to other messages, measured against how the examples
themselves lie. The strange ones are then grouped. The constants were chosen by `python -m benchmarks.audit validate`.
"""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from parapivot.analysis.audit.examples import Examples, open_embedder
from parapivot.analysis.audit.fits import Fits
from parapivot.analysis.audit.terms import Terms
from parapivot.analysis.finding.labelling import nearest, unit
from parapivot.analysis.finding.screening import Screen
from parapivot.analysis.finding.typed import stored_ids, typed_ids
from parapivot.basics.arrays import Indices, in_parts
from parapivot.basics.records import OnProgress, Utterance
from parapivot.models.onnx.encoder import Vectors
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store
from parapivot.store.texts import fetch_texts
from parapivot.text.scope import is_out_of_scope
from parapivot.text.sentences import has_letters
from parapivot.text.wording import plain_form

# Longer logs are sampled, since grouping compares every message with every other.
MOST_MESSAGES = 8000
# Each text that is given out must first be read for personal data, which is slow.
MOST_TOPICS, MOST_TEXTS = 20, 50
FEWEST_IN_A_TOPIC = 3
# In standard deviations of the examples' familiarity: where strangeness begins, and how far that may move.
_STRANGE, _MOST_ALLOWED_FOR_STYLE = -0.8, 1.0
_LEAST_DEVIATION = 0.08
# The mean cosine distance at which two groups stay apart.
_APART = 0.42
# A group belongs to a label if its local fit, the cosine of their centres, or the sum of the two reaches these.
_COVERED = (0.5, 0.88, 1.27)
_WORDS, _EXAMPLES = 4, 3


@dataclass(frozen=True)
class Topic:
    words: tuple[str, ...]
    # How many different messages it has. It counts those with personal data, which no other field holds.
    size: int
    examples: tuple[str, ...]
    # Up to `MOST_TEXTS` of its messages, the most typical first.
    texts: tuple[str, ...]
    # The label that a classifier would most likely give them now.
    nearest_label: str = ""
    # The logs were sampled, and the size was scaled up from the sample.
    is_estimate: bool = False


def find_topics(
    store: Store,
    corpus: Corpus,
    utterances: Sequence[Utterance],
    embedding_model: str | None,
    on_progress: OnProgress = lambda *_: None,
    settled: Collection[str] = (),
) -> list[Topic]:
    """Returns the largest first, and none without logs or a model. Messages in `settled` are passed over."""
    examples, ids = _in_scope(Examples.of(store, corpus, utterances)), stored_ids(store, corpus)[0]
    if len(ids) < FEWEST_IN_A_TOPIC or not examples.texts:
        return []
    if not (embedder := open_embedder(store, corpus, embedding_model, on_progress)):
        return []
    ids = typed_ids(store, ids)
    sample = _sample(store, ids)
    scale, messages = len(ids) / max(len(sample), 1), _new(sample, {*examples.texts, *settled})
    if len(messages) < FEWEST_IN_A_TOPIC:
        return []
    keys, texts = list(messages), list(messages.values())
    fits, vectors = Fits(examples, embedder.embed), embedder.embed_ids(keys)
    groups = uncovered_groups(fits, texts, vectors)[:MOST_TOPICS]
    shown = {keys[row]: texts[row] for rows, _ in groups for row in rows[:MOST_TEXTS]}
    personal, topics = Screen(store, corpus.language, on_progress).personal_among(shown), []
    terms = Terms((*texts, *examples.texts), corpus.language)
    for rows, label in groups:
        safe = [row for row in rows[:MOST_TEXTS].tolist() if keys[row] not in personal]
        if len(safe) > 1:
            own, varied = tuple(texts[row] for row in safe), tuple(texts[safe[at]] for at in _varied(vectors[safe]))
            words = Terms.best(terms.weights(own), _WORDS) or Terms.best(terms.weights(own[:1]), _WORDS)
            topics.append(Topic(words, round(len(rows) * scale), varied, own, label, scale > 1))
    return topics


def _in_scope(examples: Examples) -> Examples:
    """What resembles an out-of-scope example is still something that the bot lacks."""
    named = examples.named_out_of_scope
    kept = [each for each in examples.utterances if not any(is_out_of_scope(label, named) for label in each.labels)]
    return replace(examples, utterances=kept)


def _sample(store: Store, ids: Indices) -> dict[int, str]:
    """Draws by a hash of each text, so that another store draws the same."""
    drawn: list[tuple[int, str, int]] = []
    for part in in_parts(ids):
        with store.reading() as connection:
            texts = fetch_texts(connection, part.tolist())
        drawn = sorted([*drawn, *((zlib.crc32(text.encode()), text, key) for key, text in texts.items())])
        del drawn[MOST_MESSAGES:]
    return {key: text for _, text, key in drawn}


def _new(messages: dict[int, str], known: Collection[str]) -> dict[int, str]:
    """Keeps the first of each wording that is not known."""
    taken, new = set(map(plain_form, known)), {}
    for key, text in messages.items():
        if has_letters(text) and (form := plain_form(text)) not in taken:
            taken.add(form)
            new[key] = text
    return new


def uncovered_groups(fits: Fits, texts: Sequence[str], vectors: Vectors) -> list[tuple[Indices, str]]:
    """Each group's rows, the most typical first, with its nearest label. The largest group comes first."""
    parts = in_parts(np.arange(len(texts)), 1000)
    local = np.vstack([fits.local([texts[row] for row in part], vectors[part]) for part in parts])
    neighbours, cosines = nearest(vectors, vectors, skip_own=True)
    weights = np.maximum(cosines, 0.01) ** 6
    weights /= weights.sum(axis=1, keepdims=True)

    def smoothed(values: Vectors, steps: int, share: float) -> Vectors:
        result = values
        for _ in range(steps):
            result = (1 - share) * values + share * np.einsum("ij,ij...->i...", weights, result[neighbours])
        return result

    own = _familiarity(fits.own.local, *_own_nearness(fits.vectors, vectors))
    familiarity = _familiarity(local, nearest(vectors, fits.vectors)[1], cosines)
    scores = smoothed((familiarity - np.median(own)) / max(float(own.std()), _LEAST_DEVIATION), 4, 0.8)
    # Real users write unlike a bot's builders, so that even their plainest messages may look strange.
    style = np.clip(np.quantile(scores, 0.75), -_MOST_ALLOWED_FOR_STYLE, 0)
    strange = np.flatnonzero(scores < _STRANGE + style)
    if len(strange) < FEWEST_IN_A_TOPIC:
        return []
    tree = linkage(unit(vectors + smoothed(vectors, 2, 0.5))[strange], "average", metric="cosine")
    numbers, groups = fcluster(tree, _APART, "distance"), []
    centres = unit(fits.examples.truth.T @ fits.vectors)
    for number in np.flatnonzero(np.bincount(numbers) >= FEWEST_IN_A_TOPIC):
        rows = strange[numbers == number]
        centre, fit = unit(vectors[rows].mean(axis=0, keepdims=True))[0], local[rows].mean(axis=0)
        cosines_of_centres = centres @ centre
        if np.all(np.column_stack([fit, cosines_of_centres, fit + cosines_of_centres]) < _COVERED):
            groups.append(
                (rows[np.argsort(-vectors[rows] @ centre, kind="stable")], fits.examples.labels[fit.argmax()])
            )
    return sorted(groups, key=lambda group: (-len(group[0]), texts[group[0][0]]))


def _own_nearness(examples: Vectors, messages: Vectors) -> tuple[Vectors, Vectors]:
    to_examples = nearest(examples, examples, skip_own=True)[1] if len(examples) > 1 else np.ones((1, 1), np.float32)
    return to_examples, nearest(examples, messages)[1]


def _familiarity(local: Vectors, to_examples: Vectors, to_messages: Vectors) -> Vectors:
    return np.asarray(0.25 * local.max(axis=1) + to_examples[:, 0] - 0.5 * to_messages[:, :3].mean(axis=1))


def _varied(vectors: Vectors) -> list[int]:
    """Starts with the most typical, and adds from the more typical half whatever is least like those chosen."""
    vectors, chosen = vectors[: max(_EXAMPLES, len(vectors) // 2)], [0]
    while len(chosen) < min(_EXAMPLES, len(vectors)):
        likeness = (vectors @ vectors[chosen].T).max(axis=1)
        likeness[chosen] = np.inf
        chosen.append(int(likeness.argmin()))
    return chosen
