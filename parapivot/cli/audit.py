"""`audit`: what is wrong with the data, and what the logs ask for that it lacks."""

from collections.abc import Callable, Iterator, Sequence
from shlex import quote
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Option

from parapivot.cli import options as o
from parapivot.cli.output import print_json, print_lines
from parapivot.cli.terminal import opened
from parapivot.text.amounts import plural
from parapivot.workflows.audit_options import AuditOptions
from parapivot.workflows.options import DEFAULT_DB

if TYPE_CHECKING:
    from parapivot.analysis.audit.conflicts import Conflict
    from parapivot.analysis.audit.confusions import Confusion
    from parapivot.analysis.audit.findings import Audit
    from parapivot.analysis.audit.suspects import Suspect
    from parapivot.analysis.audit.thin import ThinLabel
    from parapivot.analysis.audit.topics import Topic
    from parapivot.analysis.audit.unmarked import UnmarkedValue

_Finding = TypeVar("_Finding")
_LONGEST_SHOWN = 160


def audit(
    options: AuditOptions,
    top: Annotated[int, Option(metavar="N", min=1, help="How many of each kind to print. --json gives all.")] = 15,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Find wrong, confused and thin labels, unmarked entities, and topics in logs that no label covers.

    It sends nothing anywhere, and never changes your file.

    Example: parapivot audit examples/intents.csv
    """
    from parapivot.workflows import auditing

    with opened(db) as context:
        found = auditing.audit(context, options)
    if as_json:
        print_json(found.rows, corpus=found.corpus.name, not_run=found.not_run)
    else:
        print_lines(_lines(found, top))


def _lines(found: "Audit", top: int) -> Iterator[str]:
    clean = []

    def section(title: str, own: Sequence[_Finding], describe: Callable[[_Finding], Iterator[str]]) -> Iterator[str]:
        if not own:
            clean.append(title.lower())
            return
        yield f"{title}: {len(own):,}"
        for finding in own[:top]:
            yield from (f"{'    ' if number else ''}  {line}" for number, line in enumerate(describe(finding)))
        if len(own) > top:
            yield f"  To see the other {len(own) - top:,}, give --top {len(own)}."
        yield ""

    def suspect(each: "Suspect") -> Iterator[str]:
        row, chance = found.utterances[each.position], min(each.score, 0.99)
        yield f"{_quoted(row.text)} is under {', '.join(row.labels)} ({chance:.0%} likely wrong)"
        yield f"{each.suggested} fits better, as in {_quoted(each.resembles)}"

    if found.compared_labels:
        yield from section("Examples that may have the wrong label", found.suspects, suspect)
    yield from section("Texts under different labels", found.conflicts, _conflict)
    if found.compared_labels:
        yield from section("Confused pairs of labels", found.confusions, _confusion)
    if any(each.entities for each in found.utterances):
        yield from section("Values marked in some rows only", found.unmarked_values, _unmarked)
    yield from section("Thin labels", found.thin_labels, _thin)
    if found.topics is not None:
        yield from section("Topics that no label covers", found.topics, _topic)
    if clean:
        yield f"Found no {'; no '.join(clean)}."
    if found.suspects or found.topics:
        yield f"Correct your file, or decide about these with: parapivot review --corpus {quote(found.corpus.name)}"


def _quoted(text: str) -> str:
    return f'"{text.strip()}"' if len(text) <= _LONGEST_SHOWN else f'"{text[:_LONGEST_SHOWN]}..."'


def _conflict(conflict: "Conflict") -> Iterator[str]:
    yield "The same text" if conflict.is_exact else "Nearly the same text"
    yield from (f"{_quoted(each.text)} is under {', '.join(each.labels)}" for each in conflict.examples)


def _confusion(each: "Confusion") -> Iterator[str]:
    cause = f", through the words: {', '.join(each.words)}" if each.words else ""
    yield f"{' and '.join(each.labels)}: {each.mistaken:,} of {each.out_of:,} examples are mistaken{cause}"
    yield from (f"{_quoted(mistake.text)} is taken for {mistake.taken_for}" for mistake in each.examples)


def _unmarked(each: "UnmarkedValue") -> Iterator[str]:
    counts = f"in {plural(each.marked, 'row')}, and left plain in {each.unmarked:,}"
    yield f"{_quoted(each.value)} is marked as {each.entity} {counts}"
    yield f"marked: {_quoted(each.marked_example)}"
    yield from (f"plain:  {_quoted(text)}" for text in each.examples)


def _thin(each: "ThinLabel") -> Iterator[str]:
    shown = f": {', '.join(map(_quoted, each.examples))}" if each.examples else ", and is only in the test split"
    yield f"{each.label} has {plural(each.size, 'example')}{shown}"


def _topic(each: "Topic") -> Iterator[str]:
    size = f"{'About ' * each.is_estimate}{each.size:,} messages"
    yield f"{size}{': ' * bool(each.words)}{', '.join(each.words)} (the nearest label is {each.nearest_label})"
    yield from map(_quoted, each.examples)
