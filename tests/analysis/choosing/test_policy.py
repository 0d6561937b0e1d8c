"""What the default export asks of a translator's rows."""

import pytest
from sqlalchemy import update

from parapivot.analysis.judging.rules.pair import check_wording
from parapivot.basics.records import Utterance
from parapivot.store.schema import judgments, round_trips

SOURCE, FIRST, SECOND = "I want to cancel my order", "I wish to cancel my order", "I need to cancel my order"


def test_a_further_candidate_needs_a_higher_score_unless_a_cut_is_given(project):
    def kept(*options):
        project("export", "out.jsonl", *options)
        return {row["text"] for row in project.read_lines("out.jsonl") if row["source"]}

    project.add_trips([(SOURCE, "cancel", "de", FIRST), (SOURCE, "cancel", "fr", SECOND)])
    assert kept("--cut", 0) == {FIRST, SECOND}
    with project.store().writing() as connection:
        connection.execute(update(round_trips).filter_by(id=2).values(variant=-1))
        connection.execute(update(judgments).values(usable=0.8))
    assert kept() == {FIRST} and kept("--cut", 0.75) == {FIRST, SECOND}


@pytest.mark.parametrize(
    ("paraphrase", "reason"),
    [
        ("I wish to open a account", "broken_grammar"),
        ("I wish to open an savings account", "broken_grammar"),
        ("I wish to open a European account", None),
        ("I wish to open an online account", None),
    ],
)
def test_the_article_must_fit_the_next_word(paraphrase, reason):
    assert check_wording(Utterance("I want to open an account"), paraphrase, "en", "de") == reason
