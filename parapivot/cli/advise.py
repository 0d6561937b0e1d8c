"""`advise`."""

from parapivot.basics.limits import NANODOLLARS, dollars
from parapivot.cli import options as o
from parapivot.cli.output import print_json, print_table, say, visible
from parapivot.cli.terminal import opened
from parapivot.text.amounts import plural
from parapivot.workflows.command_options import AdviseOptions
from parapivot.workflows.options import DEFAULT_DB


def advise(
    options: AdviseOptions,
    config: o.Config = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Paraphrase a small sample, and recommend the few routes worth paying for.

    With no engine, pivot or route, it judges by the paraphrases that the corpus already has. If it has none,
    it tries the engines that the corpus was crawled with.

    Example: parapivot advise --engine google --pivot pt,fr,de,he,ru,ar,fi,zh,hu --max-cost 3
    """
    from parapivot.workflows import advising

    with opened(db, config) as context:
        advice = advising.advise(context, options)
    if as_json:
        return print_json(**vars(advice))
    print_table(
        [
            {
                f"adding {options.by}": row[options.by],
                "share of new wording": row["share"],
                "cost so far": "unknown" if row["cost"] is None else dollars(row["cost"] * NANODOLLARS),
                "recommended": row["recommended"],
            }
            for row in advice.rows
        ]
    )
    say(f"From {plural(advice.pilot, 'utterance')}, seed {options.seed}. Costs are for what the corpus still lacks.")
    say("New wording is a stand-in for usefulness: test what you buy with `parapivot experiment`.")
    print(visible(advice.command or "No route gave a paraphrase that passes the checks."))
