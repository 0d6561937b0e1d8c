"""`phrases evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from analysis.cli.phrases import shared as p
from analysis.cli.shared import EmbeddingModel
from crawler.cli import options as o
from crawler.cli.output import plural, print_result, say
from crawler.errors import InputError

app = Typer(
    help="Have people judge paraphrases, or compare with rated pairs or gold links.\n\n"
    "Example: parapivot phrases evaluate ratings rated.tsv",
    no_args_is_help=True,
)


@app.command()
def sheet(
    file: Annotated[Path, Argument(metavar="SHEET", help="A new .csv or .tsv file.")],
    phrases: Annotated[list[str], Argument(metavar="PHRASE...")],
    contexts: Annotated[
        Path | None, Option(metavar="FILE", help="Sentences, one a line. [default: the mined ones]")
    ] = None,
    per_phrase: Annotated[int, Option(min=1, metavar="N", help="Contexts for each phrase.")] = 5,
    lm: p.LanguageModel = None,
    language: p.Language = None,
    names: p.From = None,
    embedding_model: EmbeddingModel = None,
    seed: o.Seed = 0,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Write each condition's paraphrases in several contexts, shuffled and blind, to be judged.

    Example: parapivot phrases evaluate sheet sheet.csv "at work" "great care" --contexts news.txt
    """
    from analysis.phrases import conditions, sheets
    from analysis.phrases.language_models import load_language_model
    from analysis.phrases.quality import Scorer
    from analysis.phrases.rewriting import Rewriter
    from crawler.formats.decoding import read_lines

    sheets.check_new_sheet(file)
    with p.opened_table(db, language, names) as table:
        model = load_language_model(lm, table.language) if lm else None
        rewriter = Rewriter(table, Scorer(table.language, embedding_model), language_model=model)
        sentences = read_lines(contexts, None, table.language) if contexts else conditions.mined_sentences(table)
        sites = conditions.find_contexts(rewriter, phrases, sentences, per_phrase, seed, tokenised=not contexts)
        compared = conditions.make_conditions(rewriter)
        items, left_out = conditions.make_items(compared, sites)
    count = sheets.write_sheet(file, items, conditions.QUESTIONS, seed)
    row = {"sheet": str(file), "key": str(sheets.key_path(file)), "items": count, "contexts": len(sites) - left_out}
    print_result(as_json, [row], conditions=list(compared))
    if left_out:
        say(f"Left out {plural(left_out, 'context')} that some condition cannot rewrite. See --from.")
    say("Judges fill in meaning and grammar with y or n. Keep the key from them.")


@app.command()
def judged(
    files: Annotated[list[Path], Argument(metavar="SHEET...", help="A filled sheet, or a copy from each judge.")],
    key: Annotated[Path | None, Option(metavar="FILE", help="[default: beside the first sheet]")] = None,
    as_json: o.AsJson = False,
) -> None:
    """Score a filled sheet per condition. Accuracy is the share with every answer yes.

    Example: parapivot phrases evaluate judged sheet.csv
    """
    from analysis.phrases.sheets import score_sheets

    rows, blank = score_sheets(files, key)
    if not rows:
        raise InputError("Nothing has been judged yet. Fill in the sheet's last columns with y or n.")
    print_result(as_json, rows, not_judged=blank)
    say(f"Intervals: 95%, Wilson's. Rows not judged, and left out: {blank:,}.")


@app.command()
def ratings(
    file: Annotated[Path, Argument(metavar="FILE", help="Columns phrase, paraphrase and rating; or PPDB's ratings.")],
    language: p.Language = None,
    names: p.From = None,
    meaning: p.Meaning = True,
    embedding_model: EmbeddingModel = None,
    seed: o.Seed = 0,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Correlate the score and the probability with people's ratings.

    Example: parapivot phrases evaluate ratings rated.tsv
    """
    from analysis.phrases.quality import Scorer
    from analysis.phrases.ratings import correlate, read_ratings

    rated = read_ratings(file)
    with p.opened_table(db, language, names) as table:
        scorer = Scorer(table.language, embedding_model, meaning)
        rows = correlate(table, scorer, rated, seed)
    print_result(as_json, rows, rated=len(rated), seed=seed, embeddings=scorer.identity)
    say(f"The mined phrases cover {rows[0]['pairs']:,} of {plural(len(rated), 'rated pair')}. Intervals: 95%.")


@app.command()
def links(
    gold: Annotated[Path, Argument(metavar="GOLD", help="Links such as 1-1, and 2p3 where only possible.")],
    source: Annotated[Path, Argument(metavar="SOURCE", help="The gold sentences, tokenised.")],
    translations: Annotated[Path | None, Argument(metavar="[PIVOT]", help="Unless SOURCE has `a ||| b`.")] = None,
    train: Annotated[
        tuple[Path, Path] | None, Option(metavar="SOURCE PIVOT", help="More text for the aligner to learn from.")
    ] = None,
    language: o.Language = None,
    pivot: Annotated[str, Option(metavar="CODE", help="The translations' language, to tokenise --train.")] = "en",
    alignments: p.Alignments = None,
    first_index: p.FirstIndex = 0,
    swap_links: p.SwapLinks = False,
    as_json: o.AsJson = False,
) -> None:
    """Measure the alignment error rate of our links, or of those in --alignments.

    Example: parapivot phrases evaluate links gold.links gold.txt --train train.en train.fr --pivot fr
    """
    from analysis.phrases.alignment_error import measure_alignment
    from analysis.phrases.parallel_text import ParallelText, read_parallel
    from crawler.languages import parse_language

    codes = parse_language(language or "en"), parse_language(pivot)
    given = p.link_file(alignments, first_index, swap_links)
    text = ParallelText(read_parallel(source, translations, *codes), *codes, given, tokenised=True)
    more = list(ParallelText(read_parallel(*train, *codes), *codes).sentence_pairs()) if train else []
    print_result(as_json, measure_alignment(text, gold, more, swap_links and not given), training_pairs=len(more))
