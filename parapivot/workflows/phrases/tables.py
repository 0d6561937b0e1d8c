"""First steps that the workflows for phrases and translation share."""

from parapivot.analysis.phrases.mining.links import LinkFile
from parapivot.analysis.phrases.mining.parallel_text import ParallelText
from parapivot.analysis.phrases.table import PhraseTable
from parapivot.basics.errors import InputError
from parapivot.store.analysis.mined import choose_mined
from parapivot.text.amounts import plural
from parapivot.text.languages import parse_language
from parapivot.workflows.context import Context, log
from parapivot.workflows.options import listed
from parapivot.workflows.phrases.options import Links, Mined


def open_phrases(context: Context, mined: Mined) -> PhraseTable:
    store = context.store
    if not store.exists():
        raise InputError(f"There is no store at {store.name}. Start one with: parapivot phrases mine")
    language = mined.phrase_language and parse_language(mined.phrase_language)
    return PhraseTable(store, choose_mined(store.open(), language, listed(mined.names)))


def link_file(links: Links) -> LinkFile | None:
    return LinkFile(links.alignments, links.first_index, links.swap_links) if links.alignments else None


def log_skipped(text: ParallelText) -> None:
    for reason, count in (+text.skipped).items():
        log.info(f"Skipped {plural(count, 'pair')} {reason}.")
