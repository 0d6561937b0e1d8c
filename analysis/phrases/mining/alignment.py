"""Linking words to their translations: eflomal in each direction, then Koehn's symmetrisation."""

import subprocess
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from parapivot.analysis.phrases.mining.links import Link, format_links, split_links
from parapivot.basics.errors import ParapivotError, require_extra
from parapivot.store.analysis.mined import SentencePair

# Words are aligned by their first letters, without accents, so that rare forms learn from common ones.
STEM_LETTERS = 5
_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


class _Stems(dict[str, str]):
    def __missing__(self, word: str) -> str:
        letters = [each for each in unicodedata.normalize("NFD", word) if not "\u0300" <= each <= "\u036f"]
        self[word] = unicodedata.normalize("NFC", "".join(letters))[:STEM_LETTERS] or word
        return self[word]

    def of(self, sentences: Iterable[str]) -> Iterator[str]:
        return (" ".join(map(self.__getitem__, sentence.lower().split())) for sentence in sentences)


def align_both_ways(pairs: Sequence[SentencePair]) -> Iterator[tuple[list[Link], list[Link]]]:
    """eflomal samples at random and takes no seed, so two runs differ a little."""
    require_extra("phrases", "Aligning words", "eflomal")
    from eflomal import Aligner

    with tempfile.TemporaryDirectory(prefix="parapivot-") as folder:
        forward, backward = Path(folder, "forward"), Path(folder, "backward")
        sides = _Stems().of(pair.source for pair in pairs), _Stems().of(pair.pivot for pair in pairs)
        try:
            Aligner().align(*sides, links_filename_fwd=str(forward), links_filename_rev=str(backward))
        except (subprocess.CalledProcessError, OSError) as error:
            raise ParapivotError(f"eflomal failed: {error} Other links can be given with --alignments.") from error
        lines = [path.read_text(encoding="ascii").splitlines() for path in (forward, backward)]
    return ((split_links(one), split_links(other)) for one, other in zip(*lines, strict=True))


def grow_diag_final_and(forward: Iterable[Link], backward: Iterable[Link]) -> list[Link]:
    """The links that both directions have; their neighbours that link a new word; then links of two new words."""
    first, second = set(forward), set(backward)
    links, candidates = first & second, first ^ second
    sources, pivots = {link[0] for link in links}, {link[1] for link in links}

    def add(link: Link) -> None:
        links.add(link)
        sources.add(link[0])
        pivots.add(link[1])

    waiting, size = sorted(candidates), -1
    while size != len(links):
        size = len(links)
        waiting = [link for link in waiting if link[0] not in sources or link[1] not in pivots]
        for i, j in waiting:
            if (i not in sources or j not in pivots) and any((i + a, j + b) in links for a, b in _NEIGHBOURS):
                add((i, j))
    for direction in (first, second):
        for link in waiting:
            if link in direction and link[0] not in sources and link[1] not in pivots:
                add(link)
    return sorted(links)


def with_links(pairs: Sequence[SentencePair]) -> list[SentencePair]:
    return [
        pair._replace(links=format_links(grow_diag_final_and(*directions)))
        for pair, directions in zip(pairs, align_both_ways(pairs), strict=True)
    ]
