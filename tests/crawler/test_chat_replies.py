"""What chat services really answer, and what is taken from it. The answers are model-written."""

import time

import pytest

from parapivot.analysis.judging.rules.chat_debris import has_chat_debris
from parapivot.crawler.engines.lists import list_items
from parapivot.text.chatter import bare_wording, reply_proper
from tests.crawler.scripts import failures, first_calls
from tests.project import TOKEN_PRICES
from tests.standins.server import Refusal

SOURCE = "my router keeps dropping out"
ONE, TWO = "the router won't stay on", "my wifi cuts out"
THINKING = "So the user wants wordings. I must:\n- Stay close to it\n1. Write a list\n"


@pytest.mark.parametrize(
    "answer",
    [
        f'```json\n["{ONE}", "{TWO}"]\n```',
        f'Sure: {{"original": "{SOURCE}", "paraphrases": ["1. {ONE}", "2. {TWO}"]}} [done]',
        f'[{{"style": "curt", "text": "{ONE}"}}, {{"style": "plain", "text": "{TWO}"}}]',
        f'[\n  "{ONE}",\n  "{TWO}",',
        repr([ONE, TWO]),
        f"Paraphrase 1: {ONE}\n**Paraphrase 2:** {TWO}",
        f"**Variante 1**: {ONE}\n- Variante 2: {TWO}",
        f"**1.** {ONE}\n**2. {TWO}**",
        f"1. **{ONE}**\n   - sounds annoyed\n2) *{TWO}*\nNote 1: both are short",
        f"1、{ONE}\n(2) {TWO}",
        f"1. **Casual:**\n- {ONE}\n2. **Short:**\n- {TWO}",
        f'1. User: \'{ONE}\' (casual)\n2. "{TWO}" - a little shorter\n3. "my router is',
    ],
)
def test_wordings_are_read_out_of_any_list(answer):
    assert list_items(answer, SOURCE) == [ONE, TWO]


@pytest.mark.parametrize(
    ("source", "answer", "bare"),
    [
        *(
            (SOURCE, shape.format(ONE), ONE)
            for shape in (
                "{}<|eot_id|>",
                "<|im_start|>assistant\n{}<|im_end|>\n<|im_start|>user\nthanks",
                "hmm</think>\n{}",
                "[THINK]hmm[/THINK]{}</s>",
                "Kunde: {}",
                "**Formal:** {}",
                "Here is the German translation:\n\n„{}“\n\nNote: I kept it short.",
                "‘{}’",
                "`{}`",
                "```\n{}\n```",
                "{} *(más coloquial)*",
                "(polite) {}",
            )
        ),
        ("路由器老是断线", "用户：「路由器总掉线」（口语）", "路由器总掉线"),
        ("Note: it broke (again)", "User: Note: it failed (once more) (curt)", "Note: it failed (once more)"),
        ('"Pay" or "Box"', '""Box" or "Pay""', '"Box" or "Pay"'),
    ],
)
def test_debris_is_removed_from_a_reply_and_rejected_once_stored(source, answer, bare):
    assert bare_wording(source, reply_proper(source, answer)) == bare
    assert has_chat_debris(source, answer) and not has_chat_debris(source, bare)


@pytest.mark.parametrize(
    ("source", "wording"),
    [
        ("return the shoes (size nine)", "send back the shoes (a nine)"),
        ("return the shoes, the red ones", "send back the shoes (the red ones)"),
        ("return order 77", "send back my purchase (it is number 77)"),
        ("Note: my card is lost", "Please note: my card is gone"),
        ("Customer: cannot log in", "Client: unable to sign in"),
        ("user cannot log in", "User: unable to sign in"),
        ("quick question, is it open", "One question: is it open"),
        ('"Smart Pay" is broken', '"Smart Pay" does not work'),
        ('is it "Pay" or "Box"', '"Pay" or "Box"'),
        ("'hello there'", "'hi there'"),
        ("what does </think> or <|im_end|> mean", "explain </think> and <|im_end|>"),
        ("I need a formal dress", "I need a dress (formal)"),
        ("cancel the orders", "cancel the order(s)"),
        ("wake me at 10:30", "10:30 is when to wake me"),
    ],
)
def test_what_the_users_text_holds_stays(source, wording):
    assert list_items(reply_proper(source, f"1. {wording}"), source) == [wording]
    assert not has_chat_debris(source, wording)


@pytest.mark.parametrize(
    ("source", "stored"),
    [
        (SOURCE, "Keep the same meaning"),
        (SOURCE, f"{ONE} - more casual"),
        ("Note: it broke", "User: it failed"),
        ("it broke (again)", "it failed again (informal)"),
    ],
)
def test_debris_that_cannot_be_cut_away_is_rejected(source, stored):
    assert has_chat_debris(source, stored)


@pytest.mark.parametrize(("pivot", "answer"), [("direct", f"1. {ONE}<|im_end|>"), ("de", f'"{ONE}"')])
def test_only_what_follows_a_lone_closing_tag_is_the_answer(project, pivot, answer):
    project.serve("openai").choice = {"message": {"content": f"{THINKING}</think>\n\n{answer}"}}
    project.add_texts([SOURCE])
    project.crawl("openai", pivot)
    assert [row[-1] for row in project.rows()] == [ONE]


@pytest.mark.parametrize(
    ("content", "saved"),
    [(THINKING, []), (f"Here you go:\n1. {ONE}\n2. my", [ONE]), (f"hm</think>- {ONE}\n- m", [ONE])],
)
def test_a_list_that_reaches_its_cap_is_saved_but_unfinished_thinking_is_not(project, content, saved):
    project.serve("openai").choice = {"message": {"content": content}, "finish_reason": "length"}
    project.add_texts([SOURCE])
    project.crawl("openai", "direct")
    assert [row[-1] for row in project.rows()] == saved


@pytest.mark.parametrize("pivot", ["direct", "de"])
def test_a_blocked_text_fails_once_and_costs_what_is_reported(project, pivot):
    chat = project.serve("openai", reasoning_tokens=5000, **TOKEN_PRICES)
    chat.choice, chat.usage = {"finish_reason": "content_filter: OTHER"}, {"prompt_tokens": 70, "completion_tokens": 0}
    project.add_texts([SOURCE])
    for _ in range(2):
        project.crawl("openai", pivot)
    assert (failures(project), len(chat.served)) == ({("refused", 1)}, 1)
    assert project.json("status")["spent"] == pytest.approx(70e-6)


def test_an_error_in_a_list_is_not_booked(project, brief_pauses):
    chat = project.serve("openai", reasoning_tokens=5000, **TOKEN_PRICES)
    chat.script = first_calls(3, Refusal(503, [{"error": {"code": 503, "message": "Too busy."}}]))
    project.add_texts([SOURCE])
    project.crawl("openai", "direct", "--candidates", 1)
    assert project.json("status")["spent"] == pytest.approx(100e-6)


def test_an_error_in_a_list_is_shown_by_its_message(project):
    project.serve("openai").script = first_calls(1, Refusal(404, [{"error": {"message": "No such model."}}]))
    project.add_texts([SOURCE])
    assert "(HTTP 404: No such model.)" in project.crawl("openai", code=1).stderr


def test_a_delay_in_the_body_is_waited_out(project):
    chat, asked_at = project.serve("openai"), []

    def throttle_once(_):
        asked_at.append(time.monotonic())
        if len(asked_at) == 1:
            raise Refusal(429, [{"error": {"code": 429, "message": "Slow down.", "details": [{"retryDelay": "1.2s"}]}}])

    chat.script = throttle_once
    project.add_texts([SOURCE])
    project.crawl("openai", "direct")
    assert asked_at[1] - asked_at[0] >= 1.2


def test_a_refused_list_of_models_does_not_stop_a_crawl(project):
    project.serve("openai").lists_models = False
    project.add_texts([SOURCE])
    project.crawl("openai")
    assert len(project.rows()) == 1
    assert "only a translation can test its key" in project("engines", "--check", "--engine", "openai").stdout


def test_a_check_still_names_a_key_that_the_server_calls_wrong(project, monkeypatch):
    project.serve("openai")
    monkeypatch.setenv("TEST_KEY", "wrong")
    assert not project.json("engines", "--check", "--engine", "openai")["rows"][0]["ready"]
