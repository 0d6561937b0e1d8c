"""Deleting a corpus, or an engine's hops, after saying what will go."""

from parapivot.store.discarding import Discard, discard_hops, plan_discard
from parapivot.store.removal import Removal, plan_removal, remove_corpus
from parapivot.text.amounts import plural
from parapivot.workflows.context import Context, log


def _confirm(context: Context, what_goes: str, yes: bool) -> None:
    if yes:
        log.info(what_goes)
    else:
        context.require_consent(f"{what_goes} Go on?", f"{what_goes} Allow it with --yes.")


def remove(context: Context, corpus: str, yes: bool) -> Removal:
    chosen = context.corpus(corpus)
    with context.store.reading() as connection:
        plan = plan_removal(connection, chosen)
    what_goes = (
        f"This deletes the corpus {plan.corpus} for good: {plural(plan.utterances, 'utterance')}, "
        f"{plural(plan.paraphrases, 'paraphrase')}, {plural(plan.experiments, 'experiment')}, "
        f"and {plural(plan.hops, 'hop')} that nothing else needs."
    )
    if plan.decisions:
        what_goes += f" {plural(plan.decisions, 'decision')} from reviews go too; `review --save FILE` keeps them."
    if plan.mined_corpora:
        what_goes += (
            f" Phrases mined from hops go too, and can be mined again for free: {', '.join(plan.mined_corpora)}."
        )
    _confirm(context, what_goes, yes)
    remove_corpus(context.store, chosen)
    return plan


def discard(context: Context, engine: str, yes: bool) -> Discard:
    registry = context.registry
    with context.store.open().reading() as connection:
        plan = plan_discard(connection, registry[engine].name, registry.identity_of)
    what_goes = (
        f"This deletes {plural(plan.hops, 'hop')} by {engine} and {plural(plan.paraphrases, 'paraphrase')}, in "
        "every corpus. Making them again costs what they cost before."
    )
    _confirm(context, what_goes, yes)
    with context.store.writing() as connection:
        discard_hops(connection, engine, registry.identity_of)
    return plan
