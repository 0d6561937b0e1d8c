"""Logs as people have them. The examples are model-written."""

import csv
import io
import json
from collections import Counter

import pytest

import parapivot
from parapivot.analysis.experiments.folds import cross_validation
from parapivot.analysis.finding.copies import Copies
from parapivot.analysis.finding.personal import personal_spans
from parapivot.basics.errors import InputError
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.logs import files as log_files
from parapivot.files.formats.logs.messages import typed_messages
from parapivot.files.formats.registry import read_file
from tests.logs import LOGS, TRAIN, found_for, found_in, with_logs
from tests.project import UNJUDGED
from tests.tasks import task_of

ASKED = ["my lamp has not come", "note: it was due on Monday"]
TURNS = [(True, ASKED[0]), (False, "It left today."), (True, ASKED[1]), (False, "Sorry about that.")]


def turns(user, agent):
    return [(user if is_user else agent, text) for is_user, text in TURNS]


def table(header, rows):
    csv.writer(out := io.StringIO()).writerows([header, *rows])
    return out.getvalue()


def lines(template, user, agent):
    return "".join(template.format(*turn) + "\n" for turn in turns(user, agent))


def json_lines(values):
    return "\n".join(map(json.dumps, values))


EVENTS = [
    {"event": "action", "timestamp": 1, "name": "action_listen"},
    {"event": "user", "timestamp": 1, "text": '/inform{"size": 2}'},
    *({"event": who, "timestamp": 2, "text": text, "data": {}} for who, text in turns("user", "bot")),
    {"event": "slot", "timestamp": 3, "name": "item", "value": "lamp"},
]
CHAT = [{"role": who, "content": text} for who, text in [("system", "Be kind."), *turns("user", "assistant")]]
PARTS = [each | {"content": [{"type": "image_url"}, {"type": "text", "text": each["content"]}]} for each in CHAT]
FILES = {
    "role.csv": table(["role", "text"], turns("User", "Agent")),
    "odd-name.csv": table(["author", "kind", "body"], [("Ann", *each) for each in turns("end-user", "admin")]),
    "flag.csv": table(["inbound", "text"], turns(True, False)),
    "one-name.csv": table(["sender", "message"], turns("Ann", "Shop Bot")),
    "cell.csv": table(["id", "text"], [(1, lines("{}: {}", "Customer", "Agent"))]),
    "nested.csv": table(["id", "messages"], [(1, json.dumps(CHAT))]),
    "events.csv": table(["sender_id", "type_name", "data"], [("a1", e["event"], json.dumps(e)) for e in EVENTS]),
    "tracker.json": json.dumps({"sender_id": "a1", "latest_message": {"text": "x"}, "events": EVENTS}, indent=1),
    "trackers.jsonl": json_lines([{"events": EVENTS[:3]}, {"events": EVENTS[3:]}]),
    "events.jsonl": json_lines(EVENTS),
    "chat.json": json.dumps(CHAT),
    "chats.json": json.dumps([CHAT[:3], CHAT[3:]]),
    "parts.jsonl": json_lines([{"messages": PARTS}]),
    "sharegpt.json": json.dumps([{"conversations": [{"from": a, "value": b} for a, b in turns("human", "gpt")]}]),
    "langchain.json": json.dumps([{"type": a, "data": {"content": b}} for a, b in turns("human", "ai")]),
    "intercom.json": json.dumps(
        {"parts": [{"author": {"type": a}, "body": f"<p>{b}</p>"} for a, b in turns("lead", "admin")]}
    ),
    "roles.txt": lines("{}: {}", "User", "Bot").replace("has not", "has\nnot").replace("It left", "It\n\nleft"),
    "colours.log": lines("\x1b[32m14:10\xa0|\xa0{}:\x1b[0m {}", "Ann", "Bo\xa0from\xa0Lux"),
    "bold.md": lines("**{}:** {}\n", "User", "Assistant"),
    "app.log": "2025-01-09 10:00:00,001 DEBUG cache is warm\n" * 50
    + lines("2025-01-09 10:00:01,120 INFO {}: {}", "user", "bot"),
    "intercom.txt": "Conversation with Lux\n\n--- May 2, 2025 ---\n\n"
    + lines("02:10 PM | {}: {}\n", "Ann Lee", "Bo from Lux")
    + "---\nExported from Lux on May 3, 2025",
    "android.txt": "2/5/25, 14:09 - Ann changed her number\n"
    + lines("2/5/25, 2:10\u202fPM - {}: {}", "+1 555 0100", "Lux Support")
    + "2/5/25, 14:11 - +1 555 0100: <Media omitted>",
    "iphone.txt": lines("\u200e[02.05.25, 14:10:03] {}: {}", "Ann", "Lux Support"),
    "zendesk.txt": "(02:09:00 PM) *** Ann joined the chat ***\n" + lines("(02:10:03 PM) {}: {}", "Visitor 12", "Bo"),
    "telegram.txt": lines("{}, [02.05.25 14:10]\n{}\n", "Ann", "Lux Bot"),
    "named-agent.txt": lines("{}: {}", "Customer", "Bo") + "Cy: Anything else?",
    "plain.txt": "\n".join([ASKED[0], "/restart", ASKED[1], "GET_STARTED"]),
}


def read(folder, name, content, **options):
    (folder / name).write_text(content, encoding="utf-8", newline="")
    return read_file(folder / name, ReadOptions(split="unlabelled", **options))


def texts_of(reading):
    return [each.text for each in reading.utterances]


@pytest.mark.parametrize("name", FILES)
def test_only_what_users_typed_is_read_and_the_rest_is_counted(tmp_path, name):
    reading = read(tmp_path, name, FILES[name])
    assert texts_of(reading) == ASKED
    assert reading.skipped.total() >= 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table(["speaker", "text"], turns("Ann", "Bo"))),
        ("a.txt", lines("{}: {}", "Ann", "Bo")),
        ("a.txt", lines("2/5/25, 14:10 - {}: {}", "Ann", "Bo")),
    ],
)
def test_speakers_with_no_role_must_be_named(tmp_path, name, content):
    with pytest.raises(InputError, match=r"'Ann', 'Bo'.*--speaker"):
        read(tmp_path, name, content)
    with pytest.raises(InputError, match="no turn by Cy"):
        read(tmp_path, name, content, speaker="Cy")
    for speaker in ("ann", "Cy, Ann", "not Bo"):
        assert texts_of(read(tmp_path, name, content, speaker=speaker)) == ASKED


def test_the_speaker_column_can_be_named_or_ignored(tmp_path):
    content = table(["side", "text"], turns(0, 1))
    with pytest.raises(InputError, match="--speaker-column"):
        read(tmp_path, "a.csv", content, speaker="0")
    with pytest.raises(InputError, match="no column who"):
        read(tmp_path, "a.csv", content, speaker_column="who")
    assert texts_of(read(tmp_path, "a.csv", content, speaker_column="side", speaker="0")) == ASKED
    assert len(read(tmp_path, "a.csv", FILES["role.csv"], speaker_column="").utterances) == len(TURNS)


def test_a_missing_text_column_names_the_option_that_works(project):
    project.write_csv("train.csv", TRAIN)
    project.write("logs.csv", table(["id", "said"], enumerate(ASKED)))
    assert "--logs-column" in project.refuses(
        "run", "train.csv", "--unlabelled", "logs.csv", "--engine", "none", *UNJUDGED
    )


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("<div>it hasn&#39;t <b>come</b>.<br>Why?</div>", "it hasn't come. Why?"),
        ("&lt;p&gt;fish &amp;amp; chips&lt;/p&gt;", "fish & chips"),
        ("@LuxHelp @115712 where is it", "where is it"),
        ("<@U02AB> see <https://lux.example|my order>", "see my order"),
        ("<at>Lux</at> help<blockquote>We sent it.</blockquote>", "help"),
        ("2025-01-09T10:00:01Z where is it", "where is it"),
        ("[10:02] User: where is it", "where is it"),
        *(
            (text, text)
            for text in (
                "is 3 < 5 and 7 > 2 at AT&T",
                "10:30 suits me",
                "Urgent: call me @5pm",
                "I need support: it broke",
                "send it to @ann",
                "I left the chat",
                "write to ann@mail.example",
            )
        ),
        *((text, None) for text in ("Bot: It left.", "/cancel", '{"id": 1}', "<p></p>", "Ann has joined the chat")),
    ],
)
def test_a_message_is_cleaned_or_passed_over(stored, typed):
    assert [text for _, text in typed_messages([("", stored)], Counter())] == ([typed] if typed else [])


def test_a_python_list_is_cleaned_too():
    def found(messages):
        rows = parapivot.augment(*zip(*TRAIN, strict=True), unlabelled=messages, engine="none")
        return {row.text for row in rows if row.source}

    few = list(LOGS)[:20]
    messy = [f"09:14 AM | Ann Lee: <p>{text}</p>" for text in few]
    messy += ["09:15 AM | Bo from Lux: Your order has been cancelled.", "/cancel_order"]
    assert found(messy) == found(few) != set()


def test_a_table_that_was_stored_with_every_speaker_waits_to_be_imported_again(project, monkeypatch):
    project("import", project.write_csv("train.csv", TRAIN))
    answer = "Your order has been cancelled."
    project.write("logs.csv", table(["role", "text"], [*(("user", text) for text in LOGS), ("agent", answer)]))
    with monkeypatch.context() as released:
        released.setattr(log_files, "read", lambda reading, _, read_plainly, __: read_plainly(reading))
        project("import", "logs.csv", "--corpus", "train", "--split", "unlabelled")
    assert not found_in(project)
    project("import", "logs.csv")
    assert set() < set(found_in(project)) <= set(LOGS)


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "the parcel for {nadia fernsby} is late"),
        ("en", "{Tom O'Rourke} here, ring {+44 7700 900456}"),
        ("en", "bring it to {6 Alder Road, Bath} instead"),
        ("en", "I was born on {2 April 1980}"),
        ("en", "the cvv is {314}"),
        ("en", "my password is {red kite} and it fails"),
        ("en", "ﬁne, use {first.last＠mail.co.example}"),
        ("en", "where is it " * 60 + "asks {nadia fernsby}"),
        ("de", "das Paket für {Heike Brandner} ist nicht da"),
        ("de", "wo bleibt meine Bestellung"),
        ("en", "my password is not working"),
        ("en", "will you mark the bill as paid"),
        ("en", ""),
    ],
)
def test_personal_values_are_found_whole(language, marked):
    text = marked.replace("{", "").replace("}", "")
    for start, end in reversed(personal_spans([text], language)[0]):
        text = f"{text[:start]}{{{text[start:end]}}}{text[end:]}"
    assert text == marked


def test_a_name_keeps_a_message_out_of_the_export(project):
    with_logs(project, ["please cancel the order for nadia fernsby"])
    assert not any("nadia" in text for text in found_in(project))
    assert project.sql("SELECT verdict FROM scored_paraphrases WHERE paraphrase LIKE '%nadia%'") == [("personal_data",)]


def test_a_copy_differs_by_a_courtesy_a_few_words_at_an_end_or_a_typo():
    copies = [
        "hi, where is my new card?",
        "where is my new crad please",
        "tell me where is my new card",
        "plaese stop",
        "hi 我的卡在哪里呀",
    ]
    others = [
        "where is my refund",
        "my new card",
        "has my new card been sent",
        "I moved house, so where is my new card going",
    ]
    assert Copies(copies + others).of(["Where is my new card", "please stop", "我的卡在哪里"]) == set(
        range(len(copies))
    )


def test_no_near_copy_of_a_test_text_is_exported_or_trains_its_fold(project):
    tested = list(LOGS.items())[::3]
    with_logs(project, [f"hi {text}" for text, _ in (*tested, *TRAIN)])
    copies = {f"hi {text}" for text, _ in tested}
    assert copies & set(found_in(project))
    task = task_of(project)
    fold = cross_validation(task, task.train, 2, 1, seed=0)[0]
    trained_on = found_for(project, fold)
    assert trained_on and not trained_on & {f"hi {TRAIN[position][0]}" for position in fold.test}
    project("import", project.write_csv("test.csv", tested), "--corpus", "train", "--split", "test")
    assert not copies & set(found_in(project))
