"""`phrases lookup`, `export` and `patterns`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from analysis.cli.phrases import shared as p
from analysis.cli.shared import EmbeddingModel
from crawler.cli import options as o
from crawler.cli.output import plural, print_json, print_result, print_table, say
from crawler.errors import InputError


def lookup(
    phrases: Annotated[list[str], Argument(metavar="PHRASE...")],
    top: p.Top = 10,
    language: p.Language = None,
    names: p.From = None,
    meaning: p.Meaning = True,
    embedding_model: EmbeddingModel = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Rank a phrase's paraphrases, with the pivot phrases behind each.

    The probability is the talk's. Rows are sorted by the score, our estimate of how people would rate them.

    Example: parapivot phrases lookup "military force" --top 5
    """
    from analysis.phrases.lookup import look_up
    from analysis.phrases.quality import Scorer

    with p.opened_table(db, language, names) as table:
        scorer = Scorer(table.language, embedding_model, meaning)
        found = look_up(table, scorer, list(dict.fromkeys(phrases)), top)
    rows = [row for own in found.values() for row in own]
    if as_json:
        facts = {"corpora": [each.name for each in table.corpora], "embeddings": scorer.identity}
        print_json(rows, **facts, not_found=[each for each in phrases if each not in found])
    else:
        print_table([row | {"pivots": " | ".join(way["pivot_phrase"] for way in row["pivots"][:3])} for row in rows])
    for phrase in phrases:
        if phrase in found and not found[phrase]:
            say(f'"{phrase}" shares no translation with another phrase.')
        elif phrase not in found:
            say(f'"{phrase}" is not among the mined phrases, which have up to {table.longest} tokens.')


def export(
    file: Annotated[Path, Argument(metavar="FILE", help=".tsv or .ppdb, gzipped or not.")],
    layout: Annotated[Literal["tsv", "ppdb"] | None, Option("--format", help="[default: by FILE's name]")] = None,
    top: p.Top = 10,
    min_count: Annotated[int, Option(min=1, metavar="N", help="Only phrases seen this often in a corpus.")] = 1,
    min_probability: Annotated[float, Option(min=0, max=1, metavar="P")] = 0.01,
    language: p.Language = None,
    names: p.From = None,
    meaning: p.Meaning = True,
    embedding_model: EmbeddingModel = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Write every phrase's likeliest paraphrases, as TSV or in PPDB's format.

    Example: parapivot phrases export paraphrases.ppdb.gz --min-count 20
    """
    from analysis.phrases.lookup import common_phrases, every_paraphrase, write_paraphrases
    from analysis.phrases.quality import Scorer
    from crawler.cli.progress import Meter
    from crawler.formats.registry import extension

    if not layout and extension(file) not in (".tsv", ".ppdb"):
        raise InputError(f"The format of {file} is not known. Use .tsv or .ppdb, or --format.")
    p.check_output(file, db)
    with p.opened_table(db, language, names) as table, Meter("") as meter:
        scorer, wanted = Scorer(table.language, embedding_model, meaning), common_phrases(table, min_count)
        if len(wanted) > 100_000:
            say(f"That is {plural(len(wanted), 'phrase')}. A higher --min-count is quicker, and leaves out most noise.")
        rows = every_paraphrase(table, scorer, wanted, min_probability, top, meter.update)
        count = write_paraphrases(file, rows, layout or ("ppdb" if extension(file) == ".ppdb" else "tsv"))
    print_result(as_json, [{"file": str(file), "phrases": len(wanted), "paraphrases": count}])


def patterns(
    wanted: Annotated[list[str] | None, Argument(metavar="[PATTERN]...", help="[default: the commonest]")] = None,
    top: p.Top = 5,
    longest: p.Longest = 6,
    tagger: Annotated[str | None, Option(metavar="NAME", help="A spaCy pipeline, by name or folder.")] = None,
    sentences: Annotated[int, Option(min=1, metavar="N", help="Learn from the first N sentences.")] = 50_000,
    language: p.Language = None,
    names: p.From = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Learn structural paraphrases between part-of-speech patterns.

    Example: parapivot phrases patterns "PRP MD VB TO VB"
    """
    from analysis.phrases.patterns import Patterns, tagged_sentences

    with p.opened_table(db, language, names) as table:
        pairs = tagged_sentences(table, tagger, sentences)
    learnt = Patterns(pairs, max(longest, *(min(len(each.split()), 10) for each in wanted or [""])))
    found = {each: learnt.paraphrases(each, top) for each in wanted or learnt.commonest()}
    print_result(as_json, [row for own in found.values() for row in own], sentences=len(pairs))
    for pattern in (each for each, own in found.items() if not own):
        say(f'No paraphrase of "{pattern}" was found.')
    say(f"Learnt from {plural(len(pairs), 'sentence')}.")
