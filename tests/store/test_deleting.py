"""`remove` and `discard`."""

import pytest

from parapivot.basics.errors import StoreError
from parapivot.store.schema import metadata
from tests.project import NO_JUDGE, UNJUDGED, sentences, wait_until

SHARED = "please close my account"
SECRETS = [f"zanzibar customer {n} wants a refund" for n in range(30)]


def everything(project):
    with project.store().reading() as connection:
        return repr([connection.execute(table.select()).all() for table in metadata.tables.values()])


def test_nothing_of_a_removed_corpus_stays_and_others_pay_for_nothing_again(either):
    mt = either.serve("libretranslate", "mt")
    mt.script = lambda texts: "empty" if "customer 0 " in texts[0] else None
    rows = [(text, f"zanzibar{n % 2}", "zanzibar note") for n, text in enumerate([*SECRETS, SHARED])]
    rows += [("A long zanzibar sentence. " * 40, "zanzibar0", ""), ("zanzibar mail to [Kim](name)", "zanzibar0", "")]
    file, chosen = (
        either.write_csv("zanzibar.csv", rows, ("text", "label", "note")),
        ["--engine", "mt", "--pivot", "de"],
    )
    either("run", file, *UNJUDGED, *chosen, "--out", "out")
    either.write_csv(
        "zanzibar.csv", [*rows[1:-1], ("zanzibar mail to Kim", "zanzibar0", "")], ("text", "label", "note")
    )
    either("run", file, *UNJUDGED, *chosen, "--out", "out")
    either("advise", "--engine", "mt", "--pivot", "fr", "--pilot", 5, *NO_JUDGE)
    either("paraphrase", SECRETS[3], "--engine", "mt", "--pivot", "es", *UNJUDGED)
    either("paraphrase", "a text of my own", *UNJUDGED, *chosen)
    either("phrases", "mine", "--from-store", "--pivot", "de")
    either.add_texts([SHARED, "another text"])
    either("crawl", *chosen, "--corpus", "texts")
    kept = [row for row in either.rows() if row[0] == "texts"]

    refusal = either.refuses("remove", "zanzibar")
    assert "--yes" in refusal and "33 utterances" in refusal and "crawl:en-de" in refusal
    assert "zanzibar" in everything(either)
    hops = either.sql("SELECT count(*) FROM hops")[0][0]
    [said] = either.json("remove", "zanzibar", "--yes")["rows"]
    assert either.sql("SELECT count(*) FROM hops") == [(hops - said["hops"],)]
    assert "zanzibar" not in everything(either) and either.rows() == kept
    assert not any(b"zanzibar" in path.read_bytes() for path in either.folder.glob("parapivot.db*"))

    mt.served.clear()
    either.add_texts([SHARED, "a text of my own"], name="third.csv")
    either("crawl", *chosen, "--corpus", "third")
    assert not mt.served and len(either.rows()) == 4


def test_a_command_that_began_before_a_removal_writes_nothing_after_it(either):
    either.add_texts(["a"])
    earlier = either.store()
    either("remove", "texts", "--yes")
    with pytest.raises(StoreError, match="was removed"), earlier.writing():
        pass


def test_nothing_is_deleted_under_a_running_crawl(project):
    google = project.serve("google", latency=5)
    project.add_texts(sentences(3))
    project.start("crawl", "--engine", "google", "--pivot", "de", "--max-cost", 1)
    wait_until(lambda: google.served)
    for command in (["remove", "texts"], ["discard", "google"]):
        assert "crawl is running" in project.refuses(*command, "--yes", code=1)


def test_hops_from_a_trial_server_can_be_discarded_and_made_again(either):
    either.serve("google").translate = lambda text, *_: f"trial {text}"
    yandex = either.serve("yandex")
    either.add_texts(sentences(3))
    either.crawl("google,yandex")
    either("rank", "--no-meaning")
    either.serve("google")
    assert "9 paraphrases" in either.refuses("discard", "google")
    either("discard", "google", "--yes")
    assert {row[3:6] for row in either.rows()} == {("yandex", "de", "yandex")}
    either("crawl", "--max-cost", 1)
    assert len(either.rows()) == 12 and "trial" not in repr(either.rows())
    assert set(yandex.hops().values()) == {1}
