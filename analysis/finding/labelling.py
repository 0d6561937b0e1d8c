"""Giving unlabelled vectors the labels of a few labelled ones, and saying how sure that is.

The constants were chosen by `python -m benchmarks.found validate`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular
from scipy.special import expit, softmax

from parapivot.basics.arrays import Indices, in_parts
from parapivot.models.onnx.encoder import Vectors

_NEIGHBOURS, _FROM_NEIGHBOURS, _STEPS, _ROUNDS = 8, 0.8, 8, 4
_SHARPNESS = 20
# How far the labels' shares of the messages are pulled towards their shares of the examples.
_EVENING = 0.8
# The cosine that a message needs with an example: where all messages look in scope, and where none does.
_THRESHOLDS, _THRESHOLD_WIDTH = (0.45, 0.72), 0.04


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6))


def usual_nearness(examples: Vectors) -> float:
    """The median cosine of an example with the nearest other one."""
    cosines = examples[:: 1 + len(examples) // 2000] @ examples.T
    return float(np.median(np.where(cosines > 0.999, -1, cosines).max(axis=1)))


def scope_threshold(nearness: Vectors, usual: float) -> float:
    """Half of the messages that are in scope come as near to an example as examples do to each other."""
    share_in_scope = min(1, 2 * float(np.mean(nearness > max(usual, _THRESHOLDS[0]))))
    return _THRESHOLDS[1] + share_in_scope * (_THRESHOLDS[0] - _THRESHOLDS[1])


def share_out_of_scope(threshold: float) -> float:
    """The share of the messages that looked out of scope when `scope_threshold` gave this."""
    return (threshold - _THRESHOLDS[0]) / (_THRESHOLDS[1] - _THRESHOLDS[0])


def nearest(points: Vectors, others: Vectors, skip_own: bool = False) -> tuple[Indices, Vectors]:
    """For each point, its neighbours among the others, and its cosines with them."""
    count = min(_NEIGHBOURS, len(others) - skip_own)
    places, cosines = np.zeros((len(points), count), np.int64), np.zeros((len(points), count), np.float32)
    for rows in in_parts(np.arange(len(points) if count else 0), 1000):
        block, each = points[rows] @ others.T, np.arange(len(rows))
        if skip_own:
            block[each, rows] = -2
        # For so few, taking the best again and again is quicker than partitioning.
        for rank in range(count):
            best = places[rows, rank] = block.argmax(axis=1)
            cosines[rows, rank], block[each, best] = block[each, best], -2
    return places, cosines


def _links(places: Indices, cosines: Vectors, width: int) -> Any:
    starts = np.arange(len(places) + 1) * places.shape[1]
    return sparse.csr_matrix((np.maximum(cosines, 0).ravel() ** 3, places.ravel(), starts), (len(places), width))


@dataclass(frozen=True)
class MessageGraph:
    """Messages, each linked to its nearest others. It knows no label, so folds can share it."""

    vectors: Vectors
    links: Any

    @classmethod
    def of(cls, vectors: Vectors) -> "MessageGraph":
        links = _links(*nearest(vectors, vectors, skip_own=True), len(vectors))
        return cls(vectors, links + links.T)

    def only(self, rows: Indices) -> "MessageGraph":
        return MessageGraph(self.vectors[rows], self.links[rows][:, rows])


def label(
    examples: Vectors, classes: Indices, graph: MessageGraph, nearness: Vectors, threshold: float
) -> tuple[Indices, Vectors, Vectors]:
    """Each message's class, the chance of that among the classes, and the chance that it belongs to any.

    A message's guess is averaged with its neighbours'. The classes' centres then move towards their messages, in a
    space where the ways in which one class's texts differ count for less; and it is guessed again.
    """
    messages, known = graph.vectors, np.eye(classes.max() + 1, dtype=np.float32)[classes]
    to_examples = _links(*nearest(examples, messages), len(messages)).T
    scale = sparse.diags(_FROM_NEIGHBOURS / np.maximum(graph.links.sum(axis=1) + to_examples.sum(axis=1), 1e-9).A1)
    to_messages, to_examples = ((scale @ links).astype(np.float32).tocsr() for links in (graph.links, to_examples))

    def spread(own: Vectors, of_examples: Vectors) -> Vectors:
        fixed, result = (1 - _FROM_NEIGHBOURS) * own + to_examples @ of_examples, own
        for _ in range(_STEPS):
            result = to_messages @ result + fixed
        return result

    alone = expit((nearness - threshold) / _THRESHOLD_WIDTH).astype(np.float32)
    in_scope = (alone + spread(alone, np.ones(len(examples), np.float32))) / 2
    sizes, moved = known.sum(axis=0)[:, None], messages
    centres = unit(known.T @ examples)
    for round_number in range(1, _ROUNDS + 1):
        chances = spread(_evened(softmax(_SHARPNESS * moved @ centres.T, axis=1), in_scope, known.mean(axis=0)), known)
        if round_number < _ROUNDS:
            votes = chances * (chances > 0.4) * in_scope[:, None]
            counts, is_sure = votes.sum(axis=0)[:, None], votes.max(axis=1) > 0.3
            means = (known.T @ examples + votes.T @ messages) / (sizes + counts)
            within = np.vstack([examples - means[classes], messages[is_sure] - means[votes[is_sure].argmax(axis=1)]])
            scatter = within.T @ within / len(within)
            scatter[np.diag_indices_from(scatter)] += 1.5 * scatter.diagonal().mean() + 1e-6
            root = cholesky(scatter, lower=True)
            own, moved = (
                unit(solve_triangular(root, (each - examples.mean(axis=0)).T, lower=True).T)
                for each in (examples, messages)
            )
            centres = unit(known.T @ own / sizes + votes.T @ moved / (counts + 3))
    return chances.argmax(axis=1), chances.max(axis=1), in_scope


def _evened(chances: Vectors, in_scope: Vectors, shares: Vectors) -> Vectors:
    """A class whose few examples happen to be odd would otherwise lose its messages to a neighbour."""
    favour = np.ones(len(shares), np.float32)
    for _ in range(15):
        taken = (in_scope / (chances @ favour)) @ chances * favour + 1
        favour = (favour * shares * taken.sum() / taken) ** _EVENING
    return np.asarray(chances * favour / (chances @ favour)[:, None])
