"""What blind samples say of each cut."""

import random

import pytest

from parapivot.analysis.judging.usability import judge_identity
from parapivot.analysis.reviewing.cuts import describe_cuts, weigh_cuts
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.analysis.decisions import Decision, save_decisions
from parapivot.store.analysis.judgments import Case, Judgment, save_judgments
from parapivot.store.corpora import choose_corpus


@pytest.fixture
def scored(either):
    """Each of 400 utterances has one paraphrase. Their scores rise evenly from 0.6, and pairs come in that order."""
    pairs = [(f"send parcel {number}", f"ship parcel {number}") for number in range(400)]
    either.add_trips([(source, "a", "fr", text) for source, text in pairs])
    store = either.store()
    with store.reading() as connection:
        corpus = choose_corpus(connection, None)
    data = load_dataset(store, corpus)
    cases = map(Case, data.source_id.tolist(), data.paraphrase_id.tolist(), [False] * len(data))
    scores = (Judgment(0.6005 + int(data.paraphrases[row].split()[-1]) / 1000, 1) for row in range(len(data)))
    save_judgments(store, judge_identity(), dict(zip(cases, scores, strict=True)))
    return store, corpus, pairs


def review(store, pairs, numbers, blind=True):
    """People accept exactly the rows that scored 0.85 or more."""
    save_decisions(store, [Decision(*pairs[at], "keep" if at >= 250 else "reject", blind=blind) for at in numbers])


def test_each_cut_from_the_one_in_force_gets_its_share_and_its_rows(scored):
    store, corpus, pairs = scored
    review(store, pairs, range(20), blind=False)
    assert weigh_cuts(store, corpus) == []
    sample = random.Random(0).sample(range(150, 400), 100)
    review(store, pairs, sample)
    cuts = {row["cut"]: row for row in weigh_cuts(store, corpus)}
    assert min(cuts) == 0.75 and cuts[0.75]["reviewed"] == 100
    assert [cuts[cut]["accepted"] for cut in (0.75, 0.8, 0.85)] == pytest.approx([0.6, 0.75, 1])
    assert cuts[0.75]["accepted_low"] < 0.6 < cuts[0.75]["accepted_high"] and cuts[0.85]["accepted_low"] < 0.96
    # What people rejected is out at any cut, and what they accepted is in.
    assert cuts[0.75]["rows"] == 250 - sum(at < 250 for at in sample)
    assert cuts[0.9]["rows"] == 100 + sum(250 <= at < 300 for at in sample)
    assert any("--cut 0.85  100% usable" in line for line in describe_cuts(list(cuts.values())))


def test_a_later_sample_at_a_higher_cut_does_not_flatter_the_lower_ones(scored):
    store, corpus, pairs = scored
    review(store, pairs, [*range(150, 400, 10), *range(301, 400, 2)])
    assert weigh_cuts(store, corpus)[0]["accepted"] == pytest.approx(0.6)
