"""The talk's evaluation: each condition's best paraphrase of a phrase, put into several contexts."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from parapivot.analysis.phrases.evaluation.sheets import Item
from parapivot.analysis.phrases.rewriting.rewriter import Rewriter, Site
from parapivot.analysis.phrases.table import PhraseTable
from parapivot.analysis.phrases.tokens import join_tokens
from parapivot.basics.records import Utterance
from parapivot.store.analysis.mined import read_sentences

QUESTIONS = ("meaning", "grammar")
_LONGEST_CONTEXT_WORDS = 40


def make_conditions(full: Rewriter) -> dict[str, Rewriter]:
    """Each corpus alone and all together, by probability; then with each refinement; then our own ranking."""
    corpora, plain = full.table.corpora, replace(full, by_probability=True, sense=False, language_model=None)
    tables = {corpus.name: PhraseTable(full.table.store, [corpus]) for corpus in corpora}
    if len(corpora) > 1:
        tables["all corpora"] = full.table
    conditions = {}
    for name, table in tables.items():
        for sense in (False, True):
            for model in dict.fromkeys((None, full.language_model)):
                label = name + " + word sense" * sense + " + language model" * (model is not None)
                conditions[label] = replace(plain, table=table, sense=sense, language_model=model)
    return conditions | {"our score": full}


def mined_sentences(table: PhraseTable) -> Iterator[str]:
    return (pair.source for corpus in table.corpora for pair in read_sentences(table.store, corpus))


def find_contexts(
    rewriter: Rewriter, phrases: Sequence[str], sentences: Iterable[str], each: int, seed: int, tokenised: bool
) -> list[Site]:
    """Up to `each` random sentences for every phrase."""
    tokenise = rewriter.table.tokeniser
    wanted = {f" {tokenise(phrase).lower()} ": list[str]() for phrase in phrases}
    for sentence in sentences:
        spaced = f" {(sentence if tokenised else tokenise(sentence)).lower()} "
        if spaced.count(" ") <= _LONGEST_CONTEXT_WORDS + 1:
            for phrase, found in wanted.items():
                if phrase in spaced and phrase != spaced:
                    found.append(sentence)
    generator, sites = random.Random(seed), list[Site]()
    for phrase, found in wanted.items():
        distinct = sorted(set(found))
        for sentence in generator.sample(distinct, min(each, len(distinct))):
            own = rewriter.sites(Utterance(join_tokens([sentence]) if tokenised else sentence.strip()))
            sites += [site for site in own if site.occurrence.phrase == phrase.strip()][:1]
    return sites


def make_items(conditions: dict[str, Rewriter], sites: Sequence[Site]) -> tuple[list[Item], int]:
    """Only the contexts that every condition can rewrite, so that all are judged on the same; and how many not."""
    by_site: dict[int, list[Item]] = defaultdict(list)
    for name, rewriter in conditions.items():
        ranked = rewriter.rerank([site.utterance.text for site in sites], rewriter.options(sites))
        for index, (site, own) in enumerate(zip(sites, ranked, strict=True)):
            for best in own[:1]:
                shown = {
                    "phrase": join_tokens([best.candidate.phrase]),
                    "paraphrase": join_tokens([best.candidate.paraphrase]),
                    "original": site.utterance.text,
                    "rewritten": best.text,
                }
                by_site[index].append(Item(name, shown))
    complete = [items for items in by_site.values() if len(items) == len(conditions)]
    return [item for items in complete for item in items], len(sites) - len(complete)
