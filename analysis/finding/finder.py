"""Which unlabelled texts say the same as which training utterance."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache

import numpy as np

from parapivot.analysis.finding.copies import Copies
from parapivot.analysis.finding.doubts import denies_its_label, stands_apart
from parapivot.analysis.finding.labelling import label
from parapivot.analysis.finding.logs import Logs
from parapivot.analysis.finding.marking import Marker, entity_types
from parapivot.analysis.finding.screening import Screen
from parapivot.analysis.judging.label_names import labels_with_telling_names
from parapivot.analysis.judging.rules.speech import adds_obscenity
from parapivot.basics.arrays import Indices
from parapivot.basics.records import Utterance
from parapivot.models.onnx.encoder import Vectors
from parapivot.store.analysis.findings import Finding
from parapivot.text.sentences import has_letters
from parapivot.text.wording import as_words, plain_form

# A text is likely if its chances of having its label and of being in scope pass the first two figures, and is then
# safe unless there is a reason for doubt. Any other goes to review if their product passes the third.
_LIKELY, _DOUBTFUL = (0.6, 0.75), 0.25
_MOST_LIKELY, _MOST_FOR_REVIEW = 24, 4
# An utterance takes this many of its nearest messages before any has to go to a farther one.
_FAIR_SHARE = 4


class Finder:
    def __init__(
        self,
        logs: Logs,
        utterances: Sequence[Utterance],
        language: str,
        screen: Screen,
        decided: Collection[tuple[str, int]] = (),
    ) -> None:
        """`decided` has each utterance's text with the id of a text that a person has decided about."""
        self._logs, self._utterances, self._form = logs, utterances, cache(plain_form)
        self._language, self._screen, self._copies = language, screen, Copies([])
        self._decided: dict[str, set[int]] = defaultdict(set)
        for text, message_id in decided:
            self._decided[text].add(message_id)
        # Whatever a person has read is used as they decided, or not at all.
        self._seen = {message_id for _, message_id in decided}

    def find(self, train: Sequence[int], forbidden: Collection[str]) -> list[Finding]:
        """For the utterances at these positions. No text with a forbidden plain form is used, nor a copy of one."""
        train = [at for at in sorted(train) if self._utterances[at].labels and not self._utterances[at].is_held]
        if not train:
            return []
        examples, numbers = [self._utterances[position] for position in train], dict[frozenset[str], int]()
        classes = np.array([numbers.setdefault(frozenset(each.labels), len(numbers)) for each in examples])
        shortlist, nearness, threshold = self._logs.search([each.text for each in examples], classes)
        rows = self._usable(shortlist.texts, set(forbidden), examples)
        if not len(rows):
            return []
        vectors = self._logs.embed([each.text for each in examples])
        names = self._logs.embed([as_words(" ".join(sorted(labels))) for labels in numbers])
        named = labels_with_telling_names(names, vectors, np.eye(len(numbers), dtype=bool)[classes])
        graph, all_classes = shortlist.graph.only(rows), np.concatenate([classes, np.array(named, np.int64)])
        known = np.vstack([vectors, names[named]])
        guesses, chances, in_scope = label(known, all_classes, graph, nearness[rows], threshold)
        scores, is_likely = chances * in_scope, (chances > _LIKELY[0]) & (in_scope > _LIKELY[1])
        is_near, likely = is_likely.copy(), np.flatnonzero(is_likely)
        is_near[likely] = ~stands_apart(known, all_classes, graph.vectors, guesses, likely, threshold)
        marker, found = Marker(examples), list[Finding]()
        for number, labels in enumerate(numbers):
            own, places = np.flatnonzero(classes == number), np.flatnonzero((guesses == number) & (scores > _DOUBTFUL))
            types = [entity_types(examples[each].entities) for each in own]
            # A text stays with the utterance that it was reviewed under, so that its decision shows.
            pinned = {key: train[each] for each in own for key in self._decided.get(examples[each].text, ())}
            waiting, own_texts = defaultdict(list), [examples[each].text for each in own]
            for place, cosines in zip(places.tolist(), graph.vectors[places] @ vectors[own].T, strict=True):
                text, key = shortlist.texts[rows[place]], int(shortlist.ids[rows[place]])
                entities, is_whole = marker.mark(text, labels)
                fits = [each == entity_types(entities) for each in types]
                is_safe = is_near[place] and not denies_its_label(text, own_texts, cosines, self._language)
                reason = _reason(text, is_safe and key not in self._seen, is_whole and any(fits))
                finding = Finding(pinned.get(key, 0), key, text, round(float(scores[place]), 4), reason, entities)
                if key in pinned:
                    found.append(finding)
                    continue
                # A likely text that is doubted has room of its own, so that it pushes no other out of review.
                most = _MOST_LIKELY if not reason or (is_likely[place] and not is_safe) else _MOST_FOR_REVIEW
                # Only an example with the same entities can be its source, if there is one.
                waiting[bool(reason), most].append((cosines - 4 * ~np.array(fits), finding))
            for (is_for_review, most), some in waiting.items():
                fitting, findings = zip(*some, strict=True)
                for example, its in _share_out(np.array(fitting), findings, is_for_review):
                    found += [each._replace(position=train[own[example]]) for each in its[:most]]
        # This comes last because it is slow, and most messages are never kept.
        personal = self._screen.personal_among({each.text_id: each.text for each in found})
        return [each._replace(reason="personal_data") if each.text_id in personal else each for each in found]

    def _usable(self, texts: Sequence[str], forbidden: set[str], examples: Sequence[Utterance]) -> Indices:
        """The first of each wording, if it is new and of a length like the examples'."""
        if self._copies.messages is not texts:
            self._copies = Copies(texts)
        copies = self._copies.of({each.text for each in self._utterances if self._form(each.text) in forbidden})
        taken = forbidden | {self._form(each.text) for each in examples}
        longest, rows = max(200, 2 * max(len(each.text) for each in examples)), []
        for row, text in enumerate(texts):
            if row in copies or len(text) > longest or not has_letters(text):
                continue
            if (form := self._form(text)) not in taken:
                taken.add(form)
                rows.append(row)
        return np.array(rows, np.int64)


def _reason(text: str, is_safe: bool, is_marked: bool) -> str | None:
    if adds_obscenity("", text):
        return "obscenity"
    return "doubtful" if not is_safe else None if is_marked else "unmarked_entities"


def _share_out(cosines: Vectors, findings: Sequence[Finding], for_review: bool) -> Iterator[tuple[int, list[Finding]]]:
    """Each message goes to the nearest example that has room, so that one example does not take them all."""
    room, best = max(_FAIR_SHARE, math.ceil(len(cosines) / cosines.shape[1])), cosines.max(axis=1)
    counts, given = Counter[int](), defaultdict(list)
    for row in np.argsort(-best, kind="stable").tolist():
        in_order = np.argsort(-cosines[row], kind="stable").tolist()
        example = next((each for each in in_order if counts[each] < room and cosines[row, each] > -2), in_order[0])
        counts[example] += 1
        given[example].append(findings[row])
    for example, own in given.items():
        # The surest of many safe texts would be the least new, so those are drawn by lot.
        own.sort(key=lambda each: -each.score if for_review else zlib.crc32(each.text.encode()))
        yield example, own
