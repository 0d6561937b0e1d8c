"""`smt train`, `expand`, `coverage` and `lattice`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from analysis.cli.phrases import shared as p
from analysis.cli.smt import shared as s
from crawler.cli import options as o
from crawler.cli.output import print_json, print_lines, print_result


def train(
    source: s.Source,
    target: s.Target,
    table: s.Table,
    language: s.Language = "en",
    target_language: s.TargetLanguage = "en",
    longest: p.Longest = 5,
    tokenised: p.Tokenised = False,
    alignments: p.Alignments = None,
    first_index: p.FirstIndex = 0,
    swap_links: p.SwapLinks = False,
    encoding: o.Encoding = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Write a phrase table with the four standard scores, in lower case.

    Example: parapivot smt train corpus.es corpus.en table.gz --language es
    """
    from analysis.phrases.parallel_text import ParallelText, read_parallel
    from analysis.smt.tables import write_table
    from analysis.smt.training import take_pairs, train_table
    from crawler.languages import parse_language

    p.check_output(table, db, source, target, alignments)
    codes, links = (
        (parse_language(language), parse_language(target_language)),
        p.link_file(alignments, first_index, swap_links),
    )
    text = ParallelText(read_parallel(source, target, *codes, encoding), *codes, links, tokenised)
    pairs = take_pairs(text.sentence_pairs(), longest)
    p.report_skipped(text)
    count = write_table(table, train_table(pairs, longest, aligned=bool(links)))
    print_result(as_json, [{"table": str(table), "sentence_pairs": len(pairs), "entries": count}])


def expand(
    table: s.Table,
    text: s.Text,
    new_table: Annotated[Path, Argument(metavar="NEW_TABLE")],
    language: p.Language = None,
    names: p.From = None,
    words_only: s.WordsOnly = False,
    min_probability: s.LeastProbability = 0.02,
    min_phrase_probability: s.LeastForPhrases = 0.1,
    top: p.Top = 10,
    feature: Annotated[bool, Option(help="Add the paraphrase probability as one more score.")] = True,
    tokenised: p.Tokenised = False,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Give the words and phrases that a table lacks the translations of their paraphrases.

    Example: parapivot smt expand table.gz news.es wider.gz --language es
    """
    from analysis.smt import expansion
    from analysis.smt.source_text import read_source
    from analysis.smt.tables import TableFile, write_table

    pruning = expansion.Pruning(min_probability, None if words_only else min_phrase_probability, top)
    p.check_output(new_table, db, table, text)
    with p.opened_table(db, language, names) as phrases:
        old = TableFile(table)
        source = read_source(text, phrases.language, old, tokenised)
        entries, found = expansion.fill_gaps(old, phrases, source, pruning.least)
    kept = pruning.apply(found)
    count = write_table(new_table, expansion.expand(old.entries(), entries, kept, feature, old.is_escaped))
    words = sum(" " not in phrase for phrase in kept)
    counts = {"entries": count, "new_entries": count - old.size, "new_words": words, "new_phrases": len(kept) - words}
    print_result(as_json, [{"table": str(new_table), **counts}])


def coverage(
    table: s.Table,
    text: s.Text,
    language: s.Language = "en",
    tokenised: p.Tokenised = False,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Show the share of a text's distinct 1- to 4-grams that a table covers.

    Example: parapivot smt coverage table.gz news.es --language es
    """
    from analysis.smt import source_text
    from analysis.smt.tables import TableFile
    from crawler.languages import parse_language

    known = TableFile(table)
    source = source_text.read_source(text, parse_language(language), known, tokenised)
    print_result(as_json, source_text.coverage(source, known.by_source(source.phrases(4))))


def lattice(
    files: Annotated[
        list[Path], Argument(metavar="[TABLE] TEXT", help="With a table, only what it lacks is paraphrased.")
    ],
    language: p.Language = None,
    names: p.From = None,
    words_only: s.WordsOnly = False,
    min_probability: s.LeastProbability = 0.02,
    min_phrase_probability: s.LeastForPhrases = 0.1,
    top: p.Top = 5,
    tokenised: p.Tokenised = False,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Print each sentence with its paraphrases as weighted alternatives, in Moses' PLF.

    Example: parapivot smt lattice table.gz news.es --language es > news.plf
    """
    from analysis.smt.expansion import Pruning, fill_gaps, find_paraphrases
    from analysis.smt.lattice import to_plf
    from analysis.smt.source_text import read_source
    from analysis.smt.tables import TableFile
    from crawler.errors import InputError

    pruning = Pruning(min_probability, None if words_only else min_phrase_probability, top)
    if len(files) > 2:
        raise InputError("Name a text, or a table and a text.")
    with p.opened_table(db, language, names) as phrases:
        table = TableFile(files[0]) if len(files) == 2 else None
        source = read_source(files[-1], phrases.language, table, tokenised)
        if table:
            found = fill_gaps(table, phrases, source, pruning.least)[1]
        else:
            found = find_paraphrases(phrases, source, source.phrases(phrases.longest), pruning.least)
    kept, escaped = pruning.apply(found), bool(table and table.is_escaped)
    lines = (to_plf(sentence, kept, phrases.longest, escaped) for sentence in source.sentences)
    print_json({"lattice": line} for line in lines) if as_json else print_lines(lines)
