"""`rank`."""

from parapivot.basics.records import Row
from parapivot.cli import options as o
from parapivot.cli.output import print_json, print_table, say
from parapivot.cli.terminal import opened
from parapivot.workflows.command_options import RankOptions
from parapivot.workflows.options import DEFAULT_DB


def rank(
    options: RankOptions,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Compare pivot languages by how much they change the wording and how well they keep the meaning.

    A low BLEU means that the wording changed, as it also does in nonsense. Quality is meaning times change,
    and 0 for a paraphrase that fails a check.

    Example: parapivot rank --by route --sort quality
    """
    from parapivot.workflows import ranking

    with opened(db) as context:
        found = ranking.rank(context, options)
    if as_json:
        return print_json(**vars(found))
    print_ranking(found.rows, options.by)
    model = found.settings["embeddings"]
    say(f"BLEU: {found.settings['bleu']}. {found.count:,} paraphrases." + (f" Meaning: {model}." if model else ""))
    say(f"Intervals: 95%, from {found.settings['resamples']:,} resamples of the utterances, seed {options.seed}.")


def print_ranking(rows: list[Row], by: str) -> None:
    from parapivot.analysis.ranking.acceptance import describe_share

    def shown(row: Row) -> Row:
        cells = {by: row[by], "count": row["count"]}
        for name in ("bleu", "copies", "meaning", "passed", "quality"):
            if name in row:
                cells[name] = "not run" if row[name] is None else row[name]
            if (low := row.get(f"{name}_low", False)) is not False:
                cells[f"{name} interval"] = "" if low is None else f"{low:.3f} to {row[f'{name}_high']:.3f}"
        if "reviewed" in row:
            cells["accepted by people"] = describe_share(row) if row["reviewed"] else ""
        return cells

    print_table([shown(row) for row in rows])
    if any("reviewed" in row for row in rows):
        say("The accepted share is of what people chose to read. For a fair one, use: parapivot review --sample 100")
