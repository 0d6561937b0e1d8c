"""Several candidates for a route, and direct rewording."""

import pytest

TEXTS = ["I have lost my card", "Where is my order?"]
SMALL_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def candidates(project):
    rows = project.sql("SELECT utterance, pivot, candidate, paraphrase FROM scored_paraphrases")
    return {row[:3]: row[3] for row in rows}


def test_a_translators_first_candidate_is_its_plain_translation_and_more_are_added(project):
    project.add_texts(TEXTS)
    project("crawl", "--engine", "flan-t5", "--pivot", "de")
    plain, table = candidates(project), project.json("rank", "--no-meaning")["rows"]
    project("crawl", "--candidates", 2)
    two = candidates(project)
    project("crawl", "--candidates", 4)
    four = candidates(project)
    assert plain.items() < two.items() < four.items()
    assert len({(key[0], text) for key, text in four.items()}) == len(four)
    assert project.json("rank", "--no-meaning")["rows"] == [row | {"stored": len(four)} for row in table]
    assert "hops" not in project("crawl", "--candidates", 3).stderr and candidates(project) == four


def test_a_local_chat_model_rewords_in_one_hop(project):
    project.configure("chat", kind="local-chat", model=SMALL_CHAT_MODEL, candidates=2)
    project.add_texts([*TEXTS, "Please send {amount} to my sister"])
    project("crawl", "--engine", "chat", "--without", "written")
    two = candidates(project)
    assert {key[1] for key in two} == {"direct"} and {key[0] for key in two} >= set(TEXTS)
    assert not project.sql("SELECT * FROM translations WHERE sent LIKE '%{amount}%'")
    project("crawl", "--candidates", 3)
    assert two.items() <= candidates(project).items()
    assert "No route can go through de" in project.refuses("crawl", "--engine", "chat", "--pivot", "de")


def test_a_chat_service_mixes_both_kinds_and_is_paid_only_for_what_is_missing(either):
    chat = either.serve("openai", price_per_million_input_tokens=1, price_per_million_output_tokens=1)
    either.add_texts(["pay {amount} now", *TEXTS])
    assert "--max-cost" in either.refuses("crawl", "--engine", "openai", "--pivot", "direct")
    either.crawl("openai", "direct,de", "--candidates", 1)
    assert len(chat.served) == 3 + 3 * 2
    either.crawl("openai", "direct", "--candidates", 3)
    assert len(chat.served) == 12 and '1. "' in chat.last_body["messages"][2]["content"]
    listed = [text for key, text in sorted(candidates(either).items()) if key[:2] == ("pay {amount} now", "direct")]
    assert listed == [f"pay {{amount}} now, wording {number}" for number in (1, 2, 3)]
    either("crawl")
    assert len(chat.served) == 12 and either.json("status")["spent"] == pytest.approx(12 * 70e-6)


def test_a_list_that_comes_back_short_is_not_bought_again(project):
    chat = project.serve("openai")
    chat.choice = {"message": {"content": 'Sure!\n1. "My card is gone"\n2. "my card is gone!"\nHope this helps.'}}
    project.add_texts(TEXTS[:1])
    for _ in range(2):
        project.crawl("openai", "direct", "--retry-failed")
    assert list(candidates(project).values()) == ["My card is gone"] and len(chat.served) == 1
