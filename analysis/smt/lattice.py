"""A sentence with its paraphrases as weighted alternatives, in Moses' Python Lattice Format."""

from parapivot.analysis.smt.expansion import Paraphrases
from parapivot.analysis.smt.source_text import Sentence, spans
from parapivot.analysis.smt.tables import escape

# A position in the sentence, then which alternative leaves from there and how many of its words have been read.
_Node = tuple[int, int, int]


def to_plf(sentence: Sentence, paraphrases: Paraphrases, longest: int, escaped: bool = False) -> str:
    """The sentence's own words weigh 1. An alternative's first word carries its probability."""
    edges: dict[_Node, list[tuple[str, float, _Node]]] = {
        (start, 0, 0): [(word, 1.0, (start + 1, 0, 0))] for start, word in enumerate(sentence)
    }
    alternatives = [
        (start, end, *each) for start, end, phrase in spans(sentence, longest) for each in paraphrases.get(phrase, ())
    ]
    for number, (start, end, paraphrase, probability) in enumerate(alternatives, start=1):
        words = paraphrase.split()
        path = [(start, 0, 0), *((start, number, read) for read in range(1, len(words))), (end, 0, 0)]
        for read, word in enumerate(words):
            edges.setdefault(path[read], []).append((word, 1.0 if read else probability, path[read + 1]))
    place = {node: index for index, node in enumerate(sorted([*edges, (len(sentence), 0, 0)]))}

    def written(node: _Node) -> str:
        return "".join(
            f"('{_quoted(escape(word, escaped))}',{weight:.6g},{place[to] - place[node]}),"
            for word, weight, to in edges[node]
        )

    return f"({''.join(f'({written(node)}),' for node in sorted(edges))})"


def _quoted(word: str) -> str:
    return word.replace("\\", "\\\\").replace("'", "\\'")
