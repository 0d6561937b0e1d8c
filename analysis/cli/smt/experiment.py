"""`smt experiment`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from analysis.cli.phrases import shared as p
from analysis.cli.smt import shared as s
from crawler.cli import options as o
from crawler.cli.output import plural, print_json, print_table, say
from crawler.errors import InputError


def experiment(
    source: s.Source,
    target: s.Target,
    tune: Annotated[tuple[Path, Path], Option(metavar="SOURCE TARGET", help="Held-out text to tune and prune on.")],
    test: Annotated[tuple[Path, Path], Option(metavar="SOURCE TARGET", help="Held-out text to measure on.")],
    out: Annotated[Path, Option(metavar="FOLDER")] = Path("parapivot-out", "smt"),
    size: Annotated[
        list[str] | None, Option(metavar="NUMBERS", help="Training pairs. [default: a quarter, half and all]")
    ] = None,
    language: p.Language = None,
    target_language: s.TargetLanguage = "en",
    names: p.From = None,
    lm: Annotated[Path | None, Option(metavar="FILE", help="An ARPA model. [default: estimated from TARGET]")] = None,
    lm_text: Annotated[list[Path] | None, Option(metavar="FILE", help="More text to estimate it from.")] = None,
    longest: p.Longest = 5,
    beam: s.Beam = 60,
    distortion_limit: s.Distortion = 4,
    rounds: s.Rounds = 6,
    seed: o.Seed = 0,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Measure coverage and BLEU with and without paraphrases, at several training sizes.

    Run it again to go on after a stop, or to score the sheet once people have filled it in.

    Example: parapivot smt experiment corpus.es corpus.en --tune tune.es tune.en --test test.es test.en
    """
    from dataclasses import asdict

    from analysis.phrases.parallel_text import ParallelText, read_side_by_side
    from analysis.smt import findings
    from analysis.smt.decoder import Search
    from analysis.smt.experiment import Experiment, Settings, read_held_out
    from analysis.smt.training import take_pairs
    from crawler.cli.progress import Meter
    from crawler.formats.decoding import read_lines
    from crawler.languages import parse_language

    if lm and lm_text:
        raise InputError("Give a model with --lm, or text to estimate one from with --lm-text, not both.")
    settings = Settings(parse_language(target_language), longest, rounds, Search(beam, distortion_limit), seed)
    with p.opened_table(db, language, names) as phrases, Meter("") as meter:
        codes = phrases.language, settings.target_language
        text = ParallelText(read_side_by_side(source, target, *codes), *codes)
        pairs = take_pairs(text.sentence_pairs(), longest)
        p.report_skipped(text)
        held_out = read_held_out(*tune, *codes), read_held_out(*test, *codes)
        more = [line for path in lm_text or () for line in read_lines(path, None, codes[1])]
        job = Experiment(out, phrases, pairs, *held_out, lm, more, settings, meter.update).without_leaks()
        if left_out := sum(map(len, held_out)) - len(job.tuning) - len(job.test):
            say(f"Left out, being also in the mined, training or tuning text: {plural(left_out, 'held-out pair')}.")
        if lm:
            say(f"Nothing checks that {lm} was estimated without the held-out text.")
        outcomes = list(job.run(_sizes(size, len(pairs))))
    rows = findings.summarise(outcomes, job.test, codes[1], seed)
    findings.write_plots(rows, out)
    judged = findings.keep_sheets(outcomes, job.test, out, seed)
    if as_json:
        facts = {
            "test_sentences": len(job.test),
            "left_out": left_out,
            "corpora": [each.name for each in phrases.corpora],
        }
        return print_json(rows, **facts, settings=asdict(settings), bleu=findings.BLEU, judged=judged)
    print_table([_shown(row) for row in rows])
    print_table(judged)
    say(f"BLEU: {findings.BLEU}; {len(job.test):,} sentences; seed {seed}. The intervals leave out tuning's own noise.")
    say(f"The plots, and for each size a sheet of newly translated phrases to judge, are in {out}.")


def _sizes(given: list[str] | None, available: int) -> list[int]:
    if not all(each.isdecimal() and 0 < int(each) <= available for each in o.listed(given)):
        raise InputError(f"Each --size is a number from 1 to {available:,}, the pairs that there are.")
    return sorted(set(map(int, o.listed(given))) or {max(1, available // part) for part in (4, 2, 1)})


def _shown(row: dict[str, Any]) -> dict[str, Any]:
    gain = "{gain:+.4f} ({gain_low:+.4f} to {gain_high:+.4f})".format(**row) if row["min_probability"] else ""
    before = ("size", "condition", "coverage_1", "coverage_2", "newly_covered", "bleu")
    return {key: row.get(key) for key in before} | {"gain (95%)": gain, "in_reference": row["in_reference"]}
