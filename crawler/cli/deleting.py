"""`remove` and `discard`."""

from typing import Annotated

from typer import Argument, Option

from crawler.cli import options as o
from crawler.cli.output import confirm, plural, print_json, say

Yes = Annotated[bool, Option("--yes", help="Do not ask first.")]


def remove(
    corpus: Annotated[str, Argument(metavar="CORPUS")],
    yes: Yes = False,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Delete a corpus for good: its texts, paraphrases and scores, and the hops that nothing else needs.

    Example: parapivot remove customers
    """
    from crawler.store.corpora import choose_corpus
    from crawler.store.database import Store
    from crawler.store.removal import plan_removal, remove_corpus

    with Store(db) as store:
        with store.open().reading() as connection:
            chosen = choose_corpus(connection, corpus)
            plan = plan_removal(connection, chosen)
        say(
            f"This deletes the corpus {plan.corpus}: {plural(plan.utterances, 'utterance')}, "
            f"{plural(plan.paraphrases, 'paraphrase')}, {plural(plan.experiments, 'experiment')}, "
            f"and {plural(plan.hops, 'hop')} that nothing else needs."
        )
        if plan.mined_corpora:
            say(
                f"Phrases mined from hops go too: {', '.join(plan.mined_corpora)}. `phrases mine --from-store` is free."
            )
        if not yes:
            confirm("Delete it for good?", "--yes")
        remove_corpus(store, chosen)
    if as_json:
        print_json([vars(plan)])
    say(f"Removed {plan.corpus}. Your own files, and those exported from it, are untouched.")


def discard(
    engine: Annotated[str, Argument(metavar="ENGINE")],
    yes: Yes = False,
    config: o.Config = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Delete an engine's hops and their paraphrases, so that the next crawl makes them again.

    Example: parapivot discard google
    """
    from crawler.engines.registry import Registry
    from crawler.store.database import Store
    from crawler.store.discarding import discard_hops, plan_discard

    registry = Registry(config)
    with Store(db) as store:
        with store.open().reading() as connection:
            plan = plan_discard(connection, registry[engine].name, registry.identity_of)
        say(
            f"This deletes {plural(plan.hops, 'hop')} by {engine} and {plural(plan.paraphrases, 'paraphrase')}, in "
            "every corpus. Making them again costs what they cost before."
        )
        if not yes:
            confirm("Delete them?", "--yes")
        with store.writing() as connection:
            discard_hops(connection, engine, registry.identity_of)
    if as_json:
        print_json([vars(plan)])
    say("Discarded. To make them again: parapivot crawl")
