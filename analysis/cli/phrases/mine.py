"""`phrases mine`, `list` and `remove`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from analysis.cli.phrases import shared as p
from crawler.cli import options as o
from crawler.cli.output import print_result, say
from crawler.errors import InputError

if TYPE_CHECKING:
    from analysis.phrases.corpora import MinedCorpus


def mine(
    source: Annotated[
        Path | None, Argument(metavar="[SOURCE]", help="A sentence a line; or `a ||| b` lines; or TMX.")
    ] = None,
    translations: Annotated[Path | None, Argument(metavar="[PIVOT]", help="SOURCE's lines, translated.")] = None,
    language: o.Language = None,
    pivot: Annotated[list[str] | None, Option(metavar="CODE", help="The translations' language.")] = None,
    from_store: Annotated[bool, Option("--from-store", help="Mine the crawled hops, a corpus per pivot.")] = False,
    name: Annotated[str | None, Option(help="[default: after SOURCE and the languages]")] = None,
    longest: p.Longest = 5,
    tokenised: p.Tokenised = False,
    alignments: p.Alignments = None,
    first_index: p.FirstIndex = 0,
    swap_links: p.SwapLinks = False,
    encoding: o.Encoding = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Add a parallel corpus: align its words, and count its phrase pairs.

    Example: parapivot phrases mine news.en.gz news.fr.gz --language en --pivot fr
    """
    from analysis.phrases import mining
    from analysis.phrases.crawled_text import crawled_pairs, crawled_pivots
    from analysis.phrases.parallel_text import ParallelText, read_parallel
    from crawler.cli.progress import Meter
    from crawler.formats.registry import base_name
    from crawler.languages import parse_language
    from crawler.protection import STAND_INS
    from crawler.store.database import Store
    from crawler.store.schema import MINED_FROM_HOPS

    own, pivots = parse_language(language or "en"), list(map(parse_language, o.listed(pivot)))
    if from_store == bool(source) or (from_store and (alignments or tokenised or name)):
        raise InputError("Name the files to mine, or use --from-store with no more than --language and --pivot.")
    if source and len(pivots) != 1:
        raise InputError("Name the translations' language, as in --pivot fr.")
    if own in pivots:
        raise InputError(f"The text is in {own}, so {own} cannot be its pivot. See --language.")
    if name is not None and (not name.strip() or "," in name or name.startswith(MINED_FROM_HOPS)):
        raise InputError('A name cannot be empty, hold a comma or start with "crawl:".')
    rows = []
    with Store(db) as store, Meter("") as meter:
        pivots = pivots or crawled_pivots(store.open(), own)
        if not pivots:
            raise InputError(f"The store has no hops from {own}. Make some with `parapivot crawl`, or see --language.")
        for code in pivots:
            if source:
                links = p.link_file(alignments, first_index, swap_links)
                text = ParallelText(
                    read_parallel(source, translations, own, code, encoding), own, code, links, tokenised
                )
                chosen = name or f"{base_name(source).replace(',', ' ')}.{own}-{code}"
                options = mining.MiningOptions(chosen.strip(), longest=longest)
            else:
                text = ParallelText(crawled_pairs(store.open(), own, code), own, code)
                options = mining.MiningOptions(
                    f"{MINED_FROM_HOPS}{own}-{code}", True, longest, [s.lower() for s in STAND_INS]
                )
            corpus, added = mining.mine(store, text, options, meter.update)
            p.report_skipped(text)
            if not added:
                say(
                    f"That text has been mined already, as {corpus.name}. To mine it another way, first: phrases remove"
                )
            rows.append(_row(corpus) | {"added": added, "skipped": text.skipped.total()})
    print_result(as_json, rows)


def _row(corpus: "MinedCorpus") -> dict[str, Any]:
    return {key: value for key, value in asdict(corpus).items() if key != "id"}


def list_corpora(db: o.Db = o.DEFAULT_DB, as_json: o.AsJson = False) -> None:
    """Show the mined corpora.

    Example: parapivot phrases list
    """
    from analysis.phrases.corpora import list_mined
    from crawler.store.database import Store

    with Store(db) as store:
        rows = list(map(_row, list_mined(store.open())))
    print_result(as_json, rows)
    if not rows:
        say("Nothing has been mined.")


def remove(name: str, db: o.Db = o.DEFAULT_DB) -> None:
    """Delete a mined corpus's counts. Hops and stored rewrites stay.

    Example: parapivot phrases remove news.en-fr
    """
    from analysis.phrases.corpora import choose_mined, remove_mined
    from crawler.store.database import Store

    with Store(db) as store:
        remove_mined(store, choose_mined(store.open(), None, [name]))
    say(f"Removed {name}.")
