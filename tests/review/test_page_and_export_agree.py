"""Whatever people do on the review page, each of its rows says what the export holds. Examples are model-written."""

import csv
import os
import random

from playwright.sync_api import expect

from tests.review.pages import open_page, search, settled, start_review

# Neighbours share wordings, and each has more than fit, so that one decision changes other rows.
EXAMPLES = {
    ("I have lost my card", "lost"): ["I lost my card", "My card has been lost", "I have misplaced my card"],
    ("I've lost my bank card", "lost"): ["I have misplaced my card", "I lost my bank card", "My bank card is lost"],
    ("I want to talk to a human", "agent"): ["I would like to talk to a human", "I want to speak to a person", "Rain"],
    ("Please get me an agent", "agent"): [
        "Please find me an agent",
        "Get me an agent, please",
        "Kindly get me an agent",
    ],
    ("Tell me a joke", "oos"): ["Tell me a funny joke", "Give me a joke"],
}
READ_ROWS = """() => [...document.querySelectorAll('.row')].map((row) => {
  const said = (within, name) => within.querySelector(name)?.textContent;
  const label = (said(row, '.label') ?? said(row.parentNode, '.head .label')).replace(/^Now (under )?/, '');
  return [said(row, '.text'), label.replace('out of scope', 'oos'), said(row, '.state') ?? 'In the export'];
})"""
TALL = {"viewport": {"width": 1100, "height": 2400}}
# Set PARAPIVOT_WALK to take another path.
SEED = int(os.environ.get("PARAPIVOT_WALK", 1))


class Walk:
    def __init__(self, project, browser):
        self.project, self.random, self.typed = project, random.Random(SEED), 0
        self.process, url = self.start()
        self.tabs = [open_page(project, browser, url, **TALL) for _ in range(2)]
        # For each tab, the store's decisions before and after each action that it can undo.
        self.histories = [[], []]
        self.store = project.store()

    def start(self):
        return start_review(self.project, "--per-utterance", 2, "--export-to", "out.csv")

    def stored(self):
        with self.store.reading() as connection:
            rows = connection.exec_driver_sql("SELECT utterance, paraphrase, decision, edited, labels FROM reviewed")
            return {row[:2]: row[2:] for row in rows}

    def act(self, tab, action):
        page = self.tabs[tab]
        if action == "search":
            texts = [text for text, *_ in self.tabs[1 - tab].evaluate(READ_ROWS)]
            search(page, wanted := self.random.choice(texts))
            expect(page.locator(".current .text")).to_have_text(wanted)
        elif action == "undo":
            self.undo(page, self.histories[tab])
        else:
            self.decide(page, self.histories[tab], action)

    def decide(self, page, history, action):
        rows = page.locator(".head" if action == "relabel" else ".candidate")
        if action == "c" and page.locator(".row:not([data-decision=''])").count():
            rows = page.locator(".row:not([data-decision=''])")
        if not rows.count():
            return
        rows.nth(self.random.randrange(rows.count())).focus()
        self.typed, before, label = self.typed + 1, self.stored(), self.random.choice(["lost", "agent"])
        page.keyboard.press("l" if action == "relabel" else action)
        if text := {"e": f" number {self.typed}", "a": f"my own {self.typed}", "l": label, "relabel": label}.get(
            action
        ):
            page.keyboard.insert_text(text)
            page.keyboard.press("Enter")
        message = settled(page).inner_text("#message")
        if "Not saved" in message or "no decision" in message:
            assert self.stored() == before
            page.keyboard.press("Escape")
        else:
            history.append((before, self.stored(), page.evaluate("undoable.at(-1)")))

    def undo(self, page, history):
        """It restores what this tab's last action changed, unless the other tab has changed that since."""
        expected = now = self.stored()
        if history:
            before, after, action = history.pop()
            key = (action["utterance"], action["paraphrase"] or None)
            if now.get(key) == after.get(key):
                expected = {name: value for name, value in (now | {key: before.get(key)}).items() if value}
        page.keyboard.press("u")
        settled(page)
        assert self.stored() == expected
        assert expected == now or key[1] is None or before.get(key) is None or page.locator(".current").count()

    def restart(self):
        self.process.kill()
        self.process, url = self.start()
        for page, history in zip(self.tabs, self.histories, strict=True):
            page.goto(url)
            settled(page)
            history.clear()

    def compare(self, tab):
        """The other tab has to catch up by itself. Where a tab shows every card, no exported row may be missing."""
        with self.tabs[tab].expect_response("**/export") as response:
            self.tabs[tab].keyboard.press("x")
        assert response.value.ok, response.value.text()
        with (self.project.folder / "out.csv").open(newline="") as file:
            exported = [(row["text"], row["label"]) for row in csv.DictReader(file)]
        for page in self.tabs:
            with page.expect_response("**/sync"):
                page.evaluate("dispatchEvent(new Event('focus'))")
            page.wait_for_function("() => !isSyncing && standing.is_on_disk && standing.is_settled", polling=10)
            rows = settled(page).evaluate(READ_ROWS)
            assert {state for *_, state in rows} <= {"In the export", "Left out"}
            shown = {(text, label) for text, label, state in rows if state == "In the export"}
            assert shown <= set(exported)
            if not page.input_value("[name=search]"):
                assert shown == set(exported)
            assert f"5 originals + {len(exported) - 5} new row" in page.inner_text("#standing")


def test_every_row_agrees_with_the_export_through_a_random_review(project, browser):
    project.add_trips(
        [
            (*key, pivot, text)
            for key, texts in EXAMPLES.items()
            for pivot, text in zip(("de", "fr", "es"), texts, strict=False)
        ]
    )
    walk = Walk(project, browser)
    actions = [*"kkkkrrrrreeeaaccclloo", "relabel", "relabel", *["undo"] * 7, *["search"] * 3, "restart"]
    walk.random.shuffle(actions)
    for action in actions:
        tab = walk.random.randrange(2)
        if action == "restart":
            walk.restart()
        else:
            # One tab always shows every card.
            walk.act(0 if action == "search" else tab, action)
        walk.compare(tab)
    assert walk.stored()
