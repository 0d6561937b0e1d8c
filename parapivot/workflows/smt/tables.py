"""Making, widening and measuring phrase tables."""

from collections.abc import Iterator
from pathlib import Path

from parapivot.analysis.phrases.mining.parallel_text import ParallelText, read_parallel
from parapivot.analysis.smt import expansion, source_text
from parapivot.analysis.smt.lattice import to_plf
from parapivot.analysis.smt.tables import TableFile, write_table
from parapivot.analysis.smt.training import take_pairs, train_table
from parapivot.basics.records import Row
from parapivot.files.targets import check_target
from parapivot.text.languages import parse_language
from parapivot.workflows.context import Context
from parapivot.workflows.phrases.options import Aligning, Mined, Widening
from parapivot.workflows.phrases.tables import link_file, log_skipped, open_phrases


def train(context: Context, source: Path, target: Path, table: Path, languages: tuple[str, str], how: Aligning) -> Row:
    check_target(context.store, table, inputs=tuple(filter(None, (source, target, how.alignments))))
    codes, links = (parse_language(languages[0]), parse_language(languages[1])), link_file(how)
    text = ParallelText(read_parallel(source, target, *codes, how.encoding), *codes, links, how.tokenised)
    pairs = take_pairs(text.sentence_pairs(), how.longest)
    log_skipped(text)
    count = write_table(table, train_table(pairs, how.longest, aligned=bool(links)))
    return {"table": str(table), "sentence_pairs": len(pairs), "entries": count}


def _pruning(how: Widening, top: int) -> expansion.Pruning:
    return expansion.Pruning(how.min_probability, None if how.words_only else how.min_phrase_probability, top)


def expand(
    context: Context, table: Path, text: Path, new_table: Path, mined: Mined, how: Widening, top: int, feature: bool
) -> Row:
    check_target(context.store, new_table, inputs=(table, text))
    phrases, old, pruning = open_phrases(context, mined), TableFile(table), _pruning(how, top)
    source = source_text.read_source(text, phrases.language, old, how.tokenised)
    entries, found = expansion.fill_gaps(old, phrases, source, pruning.least)
    kept = pruning.apply(found)
    count = write_table(new_table, expansion.expand(old.entries(), entries, kept, feature, old.is_escaped))
    words = sum(" " not in phrase for phrase in kept)
    counts = {"entries": count, "new_entries": count - old.size, "new_words": words, "new_phrases": len(kept) - words}
    return {"table": str(new_table), **counts}


def coverage(table: Path, text: Path, language: str, tokenised: bool) -> list[Row]:
    known = TableFile(table)
    source = source_text.read_source(text, parse_language(language), known, tokenised)
    return source_text.coverage(source, known.by_source(source.phrases(4)))


def lattices(context: Context, table: Path | None, text: Path, mined: Mined, how: Widening, top: int) -> Iterator[str]:
    phrases, known, pruning = open_phrases(context, mined), TableFile(table) if table else None, _pruning(how, top)
    source = source_text.read_source(text, phrases.language, known, how.tokenised)
    if known:
        found = expansion.fill_gaps(known, phrases, source, pruning.least)[1]
    else:
        found = expansion.find_paraphrases(phrases, source, source.phrases(phrases.longest), pruning.least)
    kept, escaped = pruning.apply(found), bool(known and known.is_escaped)
    return (to_plf(sentence, kept, phrases.longest, escaped) for sentence in source.sentences)
