"""`rank`."""

from parapivot.basics.limits import NANODOLLARS, dollars
from parapivot.basics.records import Row
from parapivot.cli import options as o
from parapivot.cli.output import print_json, print_table, say
from parapivot.cli.terminal import opened
from parapivot.workflows.command_options import RankOptions
from parapivot.workflows.options import DEFAULT_DB


def rank(
    options: RankOptions,
    config: o.Config = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Compare pivots, engines or sources by their wording and meaning, the rows kept and their cost.

    A low BLEU means that the wording changed, as it also does in nonsense. Quality is meaning times change,
    and 0 for a paraphrase that fails a check. The kept rows are those of an export with the same options.

    Example: parapivot rank --by route --sort quality
    """
    from parapivot.workflows import ranking

    with opened(db, config) as context:
        found = ranking.rank(context, options)
    if as_json:
        return print_json(**vars(found))
    print_ranking(found.rows, options.by)
    model = found.settings["embeddings"]
    say(f"BLEU: {found.settings['bleu']}. {found.count:,} paraphrases." + (f" Meaning: {model}." if model else ""))
    say(f"Intervals: 95%, from {found.settings['resamples']:,} resamples of the utterances, seed {options.seed}.")


def print_ranking(rows: list[Row], by: str) -> None:
    """Only paraphrases are shown with scores against their utterances. Every source is shown with what it gave."""
    scores = [{by: row[by]} | _scores(row) for row in rows if row["keeps_meaning"]]
    print_table(scores)
    if len(scores) == len(rows) and not any("kept" in row or "reviewed" in row for row in rows):
        return
    if scores:
        print()
    print_table([{by: row[by]} | _yield(row) for row in rows])
    if any("kept" in row for row in rows):
        say("A kept text counts for each line that gave it. Costs are estimates at today's prices.")
    if any(row.get("cost", 0) is None for row in rows):
        say("Where a cost is unknown, give the engine a price in parapivot.toml.")
    if any("reviewed" in row for row in rows):
        say("The accepted share is of what people chose to read. For a fair one, use: parapivot review --sample 100")


def _scores(row: Row) -> Row:
    cells = {"count": row["count"]}
    for name in ("bleu", "copies", "meaning", "passed", "quality"):
        if name in row:
            cells[name] = "not run" if row[name] is None else row[name]
        if (low := row.get(f"{name}_low", False)) is not False:
            cells[f"{name} interval"] = "" if low is None else f"{low:.3f} to {row[f'{name}_high']:.3f}"
    return cells


def _yield(row: Row) -> Row:
    from parapivot.analysis.ranking.acceptance import describe_share

    cells = {"stored": row["stored"]}
    if "kept" in row:
        cells |= {"kept": row["kept"], "from it alone": row["kept_alone"], "cost": _money(row["cost"])}
        cells["cost of a kept row"] = _money(row["cost_per_kept"], digits=5) if row["kept"] else "none kept"
    if "reviewed" in row:
        cells["accepted by people"] = describe_share(row) if row["reviewed"] else ""
    return cells


def _money(amount: float | None, digits: int | None = None) -> str:
    if not amount:
        return "unknown" if amount is None else "free"
    return f"${max(amount, 10**-digits):.{digits}f}" if digits else dollars(amount * NANODOLLARS)
