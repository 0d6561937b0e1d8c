"""Adding, listing and removing mined corpora."""

from dataclasses import asdict
from pathlib import Path

from parapivot.analysis.phrases.mining import miner
from parapivot.analysis.phrases.mining.parallel_text import ParallelText, read_parallel
from parapivot.basics.errors import InputError
from parapivot.basics.records import Row
from parapivot.files.formats.registry import base_name
from parapivot.store.analysis.crawled_text import crawled_pairs, crawled_pivots
from parapivot.store.analysis.mined import MinedCorpus, choose_mined, list_mined, remove_mined
from parapivot.store.corpora import MINED_FROM_HOPS
from parapivot.text.languages import parse_language
from parapivot.text.protection import STAND_INS
from parapivot.workflows.context import Context, log
from parapivot.workflows.options import Names, listed
from parapivot.workflows.phrases.options import Aligning
from parapivot.workflows.phrases.tables import link_file, log_skipped


def _languages(language: str | None, pivot: Names) -> tuple[str, list[str]]:
    own, pivots = parse_language(language or "en"), list(map(parse_language, listed(pivot)))
    if own in pivots:
        raise InputError(f"The text is in {own}, so {own} cannot be its pivot. See --language.")
    return own, pivots


def mine_files(
    context: Context,
    source: Path,
    translations: Path | None,
    language: str | None,
    pivot: Names,
    name: str | None,
    how: Aligning,
) -> Row:
    own, pivots = _languages(language, pivot)
    if len(pivots) != 1:
        raise InputError("Name the translations' language, as in --pivot fr.")
    if name is not None and (not name.strip() or "," in name or name.startswith(MINED_FROM_HOPS)):
        raise InputError(f'A name cannot be empty, hold a comma or start with "{MINED_FROM_HOPS}".')
    [code] = pivots
    text = ParallelText(
        read_parallel(source, translations, own, code, how.encoding), own, code, link_file(how), how.tokenised
    )
    chosen = name or f"{base_name(source).replace(',', ' ')}.{own}-{code}"
    return _mine(context, text, miner.MiningOptions(chosen.strip(), longest=how.longest))


def mine_hops(context: Context, language: str | None, pivot: Names, longest: int) -> list[Row]:
    """A corpus for each pivot."""
    (own, pivots), store = _languages(language, pivot), context.store.open()
    if not (pivots := pivots or crawled_pivots(store, own)):
        raise InputError(
            f"The store has no translations from {own}. Make some with `parapivot crawl`, or see --language."
        )
    barred = [each.lower() for each in STAND_INS]
    return [
        _mine(
            context,
            ParallelText(crawled_pairs(store, own, code), own, code),
            miner.MiningOptions(f"{MINED_FROM_HOPS}{own}-{code}", True, longest, barred),
        )
        for code in pivots
    ]


def _mine(context: Context, text: ParallelText, options: miner.MiningOptions) -> Row:
    corpus, added = miner.mine(context.store, text, options, context.progress)
    log_skipped(text)
    if not added:
        log.info(f"That text has been mined already, as {corpus.name}. To mine it another way, first: phrases remove")
    return _row(corpus) | {"added": added, "skipped": text.skipped.total()}


def _row(corpus: MinedCorpus) -> Row:
    return {key: value for key, value in asdict(corpus).items() if key != "id"}


def list_corpora(context: Context) -> list[Row]:
    return list(map(_row, list_mined(context.store.open())))


def remove(context: Context, name: str) -> None:
    remove_mined(context.store, choose_mined(context.store.open(), None, [name]))
