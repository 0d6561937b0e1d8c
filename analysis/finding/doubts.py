"""Signs that a message is out of scope although it lies near a label, as "I cannot join" does to "how do I join".

The constants were chosen on training files and on the development half that `benchmarks/found.py` describes.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.finding.labelling import nearest, share_out_of_scope
from parapivot.analysis.judging.rules.negation import can_check_negation, flips_negation
from parapivot.basics.arrays import Indices, in_parts
from parapivot.models.onnx.encoder import Vectors

# Each pair of cosines holds where all messages look in scope, and where none does.
_LEAD_OVER_OTHER_LABELS, _LEAD_OVER_MESSAGES = (-0.1, 0.2), (-0.15, 0.0)
_MESSAGES_PER_EXAMPLE, _MOST_MESSAGES = 3, 5000
# A message's wording is compared with at most this many examples, within this cosine of its nearest one.
_EXAMPLES_READ, _ABOUT_AS_NEAR = 10, 0.1


def stands_apart(
    examples: Vectors, classes: Indices, messages: Vectors, guesses: Indices, rows: Indices, threshold: float
) -> NDArray[np.bool_]:
    """For the messages in these rows: whether each lies too far from its label, beside whatever else is near it."""
    own, rival = np.zeros((2, len(messages)))
    for part in in_parts(rows, 1000):
        cosines, is_own = messages[part] @ examples.T, classes == guesses[part, None]
        own[part], rival[part] = (np.where(side, cosines, -1).max(axis=1) for side in (is_own, ~is_own))
    own, rival, share = own[rows], rival[rows], share_out_of_scope(threshold)
    return np.asarray(
        (own <= threshold)
        | (own - rival <= np.interp(share, (0, 1), _LEAD_OVER_OTHER_LABELS))
        | (own - _crowding(messages, rows, len(examples)) <= np.interp(share, (0, 1), _LEAD_OVER_MESSAGES))
    )


def _crowding(messages: Vectors, rows: Indices, example_count: int) -> Vectors:
    """How near other messages are. Those of a missing intent are much nearer to each other than to any example.

    They are sampled in proportion to the examples, or large logs would crowd every message.
    """
    size = min(_MESSAGES_PER_EXAMPLE * example_count, _MOST_MESSAGES)
    sample = np.random.default_rng(0).permutation(len(messages))[:size]
    places, cosines = nearest(messages[rows], messages[sample])
    others = np.sort(np.where(sample[places] == rows[:, None], 0, cosines), axis=1)
    return np.asarray(others[:, -_MESSAGES_PER_EXAMPLE:].mean(axis=1))


def denies_its_label(message: str, examples: Sequence[str], cosines: Vectors, language: str) -> bool:
    """Whether it says no where its label's nearest examples all say yes, or the reverse. Embeddings hardly notice."""
    closest = [at for at in np.argsort(-cosines)[:_EXAMPLES_READ] if cosines[at] >= cosines.max() - _ABOUT_AS_NEAR]
    return can_check_negation(language) and all(flips_negation(examples[each], message, language) for each in closest)
