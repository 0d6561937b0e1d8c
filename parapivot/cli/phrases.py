"""`phrases`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from parapivot.basics.errors import InputError
from parapivot.cli import evaluate
from parapivot.cli import options as o
from parapivot.cli.groups import add_commands
from parapivot.cli.output import print_json, print_result, print_table, say
from parapivot.cli.terminal import opened
from parapivot.text.amounts import plural
from parapivot.workflows.options import DEFAULT_DB, CorpusName, Language
from parapivot.workflows.phrases.options import Aligning, Longest, Mined, Rating, Rewording, Top


def mine(
    how: Aligning,
    source: Annotated[
        Path | None,
        Argument(
            metavar="[SOURCE]",
            help="A file with one sentence a line, a file of `sentence ||| translation` lines, or a TMX file.",
        ),
    ] = None,
    translations: Annotated[Path | None, Argument(metavar="[PIVOT]", help="SOURCE's lines, translated.")] = None,
    language: Language = None,
    pivot: Annotated[list[str] | None, Option(metavar="CODE", help="The translations' language.")] = None,
    from_store: Annotated[
        bool, Option("--from-store", help="Mine the translations in the store, as one corpus for each pivot language.")
    ] = False,
    name: Annotated[
        str | None, Option(help="A name for this corpus. [default: made from SOURCE and the languages]")
    ] = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Add a parallel corpus: align its words, and count its phrase pairs.

    Example: parapivot phrases mine news.en.gz news.fr.gz --language en --pivot fr
    """
    from parapivot.workflows.phrases import mining

    if from_store == bool(source) or (from_store and (how.alignments or how.tokenised or name)):
        raise InputError("Name the files to mine, or use --from-store with no more than --language and --pivot.")
    with opened(db) as context:
        if source:
            rows = [mining.mine_files(context, source, translations, language, pivot, name, how)]
        else:
            rows = mining.mine_hops(context, language, pivot, how.longest)
    print_result(as_json, rows)


def list_(db: o.Db = DEFAULT_DB, as_json: o.AsJson = False) -> None:
    """Show the mined corpora.

    Example: parapivot phrases list
    """
    from parapivot.workflows.phrases import mining

    with opened(db) as context:
        rows = mining.list_corpora(context)
    print_result(as_json, rows)
    if not rows:
        say("Nothing has been mined.")


def remove(
    name: Annotated[str, Argument(metavar="NAME", help="The mined corpus.")],
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Delete a mined corpus's counts. Translations and stored rewrites stay.

    Example: parapivot phrases remove news.en-fr
    """
    from parapivot.workflows.phrases import mining

    with opened(db) as context:
        mining.remove(context, name)
    if as_json:
        print_json([{"name": name}])
    say(f"Removed {name}.")


def lookup(
    phrases: Annotated[list[str], Argument(metavar="PHRASE...")],
    mined: Mined,
    rating: Rating,
    top: Top = 10,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Rank a phrase's paraphrases, with the pivot phrases behind each.

    Rows are sorted by the score, our estimate of how people would rate them. The probability is that of getting from
    the phrase to the paraphrase by way of any pivot phrase.

    Example: parapivot phrases lookup "military force" --top 5
    """
    from parapivot.workflows.phrases.looking_up import look_up

    with opened(db) as context:
        rows, facts = look_up(context, phrases, top, mined, rating)
    if as_json:
        return print_json(rows, **facts)
    print_table([row | {"pivots": " | ".join(way["pivot_phrase"] for way in row["pivots"][:3])} for row in rows])


def export(
    file: Annotated[Path, Argument(metavar="FILE", help="The .tsv or .ppdb file to write. Add .gz to compress it.")],
    mined: Mined,
    rating: Rating,
    layout: Annotated[
        Literal["tsv", "ppdb"] | None, Option("--format", help="The format to write. [default: by FILE's name]")
    ] = None,
    top: Top = 10,
    min_count: Annotated[
        int, Option(min=1, metavar="N", help="Write only the phrases seen at least this often in a corpus.")
    ] = 1,
    min_probability: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Leave out paraphrases less likely than this.")
    ] = 0.01,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Write every phrase's likeliest paraphrases, as TSV or in PPDB's format.

    Example: parapivot phrases export paraphrases.ppdb.gz --min-count 20
    """
    from parapivot.workflows.phrases import looking_up

    with opened(db) as context:
        row = looking_up.export(context, file, layout, top, min_count, min_probability, mined, rating)
    print_result(as_json, [row])


def patterns(
    mined: Mined,
    wanted: Annotated[
        list[str] | None, Argument(metavar="[PATTERN]...", help="The patterns to paraphrase. [default: the commonest]")
    ] = None,
    top: Top = 5,
    longest: Longest = 6,
    tagger: Annotated[str | None, Option(metavar="NAME", help="A spaCy pipeline, by name or folder.")] = None,
    sentences: Annotated[int, Option(min=1, metavar="N", help="Learn from the first N sentences.")] = 50_000,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Learn structural paraphrases between part-of-speech patterns.

    Example: parapivot phrases patterns "PRP MD VB TO VB"
    """
    from parapivot.workflows.phrases import looking_up

    with opened(db) as context:
        rows, count = looking_up.patterns(context, wanted or (), top, longest, tagger, sentences, mined)
    print_result(as_json, rows, sentences=count)
    say(f"Learnt from {plural(count, 'sentence')}.")


def rewrite(
    how: Rewording,
    mined: Mined,
    rating: Rating,
    sentences: Annotated[
        list[str] | None, Argument(metavar="[SENTENCE]...", help="The sentences to rewrite. [default: the corpus's]")
    ] = None,
    top: Top = 5,
    corpus: CorpusName = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Print a sentence's best rewrites, or store a corpus's as one more route.

    Example: parapivot phrases rewrite "We must act sooner or later" --lm distilbert/distilgpt2
    """
    from parapivot.workflows.phrases import rewriting

    if sentences and corpus:
        raise InputError("Give sentences to print their rewrites, or --corpus to store a corpus's, not both.")
    with opened(db) as context:
        if sentences:
            rows, corpora = rewriting.rewrite_sentences(context, sentences, top, mined, rating, how)
        else:
            row = rewriting.rewrite_stored(context, corpus, top, mined, rating, how)
    if not sentences:
        return print_result(as_json, [row])
    if len(set(sentences)) == 1 and not as_json:
        for row in rows:
            del row["sentence"]
    print_result(as_json, rows, corpora=corpora)


app = Typer(
    help="Mine phrase paraphrases from parallel text, and use them.\n\nExample: parapivot phrases lookup 'at work'",
    no_args_is_help=True,
)
add_commands(app, mine, list_, remove, lookup, export, patterns, rewrite)
app.add_typer(evaluate.app, name="evaluate")
