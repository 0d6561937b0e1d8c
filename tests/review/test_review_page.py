"""The review page, in Debian's Chromium. Set PARAPIVOT_SCREENSHOTS to a folder to keep pictures of it."""

import http.client
import json
import os
import signal
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.examples import HUMAN, LOST, TRIPS
from tests.project import wait_until
from tests.review.pages import decisions, open_page, search, settled, start_review

HOSTILE = '<img src=x onerror="document.title=1"> I have lost my key'
HEBREW = "איבדתי את הכרטיס שלי, מה עושים?"
MORE = [
    (HOSTILE, "<b>key</b>", "de", HOSTILE.replace("have lost", "lost")),
    ("fly me to [Oslo](city)", "fly", "de", "please fly me to Oslo"),
    (HEBREW, "hebrew", "de", "איבדתי את הכרטיס שלי, מה לעשות?"),
]


def serve(project, *options):
    project.add_trips(TRIPS + MORE)
    return start_review(project, *options)


def row(page, text):
    return page.locator(".row", has=page.get_by_text(text, exact=True))


def test_a_review_from_the_keyboard_alone(project, browser):
    process, url = serve(project, "--per-utterance", 1)
    page = open_page(project, browser, url)
    search(page, "Oslo")
    expect(page.locator(".current .match")).to_have_text("Oslo")
    expect(page.locator("main mark")).to_have_text("please")
    page.keyboard.press("e")
    for text, outcome in (("take me there", ".problem"), ("take me to Oslo", "[data-decision=edit]")):
        page.keyboard.press("Control+a")
        page.keyboard.type(text + "\n")
        expect(page.locator(outcome)).to_contain_text("Oslo")
    page.keyboard.type("rk")

    search(page, "like to talk")
    page.keyboard.type(f"ka{LOST}\n")
    expect(page.locator(".problem")).to_contain_text("Your file has that text already, under lost")
    page.keyboard.press("Control+a")
    page.keyboard.type("where is my missing card\n")
    expect(page.locator(".warning")).to_contain_text("It reads more like lost")
    page.keyboard.type("llos\n")
    expect(page.locator("[data-decision=label]")).to_contain_text("Now under lost")

    search(page, "take me")
    page.keyboard.press("u")
    expect(page.locator(".current")).to_contain_text("where is my missing card")
    expect(page.locator("#message")).to_contain_text("Undid relabelling")
    expect(settled(page).locator("#standing")).to_contain_text("not yet in the file")
    page.keyboard.press("x")
    expect(page.locator("#message")).to_contain_text("Wrote 5 originals")
    expect(page.locator("#standing")).to_contain_text("saved to the file")
    written = project.read("parapivot-out/trips/augmented.csv").decode()
    assert "take me to Oslo,fly" in written and "where is my missing card,agent" in written
    process.send_signal(signal.SIGINT)
    assert "1 keep" in process.communicate(timeout=60)[1] and process.returncode == 0
    expect(page.locator("#trouble")).to_contain_text("has stopped")
    page.keyboard.press("r")
    expect(page.locator("#message")).to_contain_text("was not saved")


def test_it_filters_keeps_text_as_text_fits_any_screen_and_takes_a_mouse(project, browser):
    _, url = serve(project)
    for scheme, width in (("dark", 1280), ("light", 375)):
        page = open_page(project, browser, url, color_scheme=scheme, viewport={"width": width, "height": 600})
        assert page.locator("html").evaluate("page => page.scrollWidth") <= width
        if folder := os.environ.get("PARAPIVOT_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"review-{scheme}-{width}.png"), full_page=True)
        page.get_by_text("That is all.").scroll_into_view_if_needed()
        expect(page.locator("#export")).to_be_in_viewport()
        expect(page.locator("#done")).to_be_in_viewport()
    expect(page.get_by_text(HOSTILE, exact=True)).to_be_visible()
    assert not page.locator("main img, main b").count() and page.title() == "Review paraphrases"
    assert page.get_by_text(HEBREW, exact=True).evaluate("text => getComputedStyle(text).direction") == "rtl"
    page.get_by_label("Label", exact=True).select_option("lost")
    expect(page.locator(".head .text")).to_have_text([LOST])
    expect(page.get_by_text("weather")).to_have_count(0)
    page.get_by_label("Show what the checks rejected").check()
    expect(page.locator(".candidate", has_text="weather")).to_contain_text("Left outToo far from its utterance")

    chosen = row(page, "My card has been lost")
    chosen.get_by_role("button", name="Reject").dblclick()
    settled(page)
    assert decisions(project) == [("My card has been lost", "reject", None)]
    chosen.get_by_role("button", name="Clear").click()
    expect(chosen).to_contain_text("In the export")
    page.locator("#undo").click()
    expect(chosen).to_contain_text("Left out")
    page.locator("#export").click()
    page.keyboard.press("k")
    expect(chosen).to_have_attribute("data-decision", "keep")

    page.get_by_label("Label", exact=True).select_option("")
    page.get_by_label("Source").select_option("round trips through Italian by mt")
    expect(page.locator(".candidate .text")).to_have_text(["I have misplaced my card"])
    page.get_by_label("Export only what I accepted").check()
    expect(page.locator(".candidate")).to_contain_text("Nobody has accepted it")


def test_a_blind_sample_fills_a_tall_screen_can_be_resumed_and_ends_with_the_share(project, browser):
    project.add_trips([(f"I lost card {n} today", "a", "de", f"I misplaced card {n} today") for n in range(60)])
    process, url = start_review(project, "--sample", 40)
    page = open_page(project, browser, url, viewport={"width": 1200, "height": 6000})
    drawn = page.locator(".candidate .text").all_inner_texts()
    assert len(drawn) == 40 and not any(word in page.inner_text("main") for word in ("German", "score", "export"))
    page.keyboard.type("k" * 30)
    settled(page)
    process.kill()
    page.goto(start_review(project, "--sample", 40)[1])
    expect(page.locator(".current .text")).to_have_text(drawn[30])
    settled(page).keyboard.type("r" * 9 + "o")
    expect(page.locator("#message")).to_contain_text("You accepted 75% of 40")
    assert {text for (text,) in project.sql("SELECT paraphrase FROM reviewed WHERE blind")} == set(drawn)


def test_it_answers_only_on_loopback_to_its_own_origin_and_token(project):
    address = urlsplit(serve(project)[1])
    token = address.query.removeprefix("token=")

    def status(method, path, **headers):
        connection = http.client.HTTPConnection(address.netloc)
        project.callback(connection.close)
        action = {"id": "1", "utterance": HUMAN, "paraphrase": f"{HUMAN} now", "decision": "own"}
        body = json.dumps({"actions": [action]}) if method == "POST" else None
        connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
        return connection.getresponse().status

    assert address.hostname == "127.0.0.1" and status("GET", f"/?{address.query}") == 200
    assert status("GET", "/") == status("POST", "/sync", X_Token="wrong") == status("POST", "/sync") == 403
    assert status("GET", f"/?{address.query}", Host=f"other.example:{address.port}") == 403
    assert status("POST", "/sync", X_Token=token, Origin="http://other.example") == 403
    assert not decisions(project) and status("POST", "/sync", X_Token=token) == 200
    wait_until(lambda: decisions(project))


def test_a_busy_store_shows_and_loses_no_decision_to_quick_keys_or_a_reload(project, browser):
    page = open_page(project, browser, serve(project)[1])
    page.get_by_label("Label", exact=True).select_option("lost")
    first, second, third = settled(page).locator(".candidate .text").all_inner_texts()
    page.locator(".current").click()
    with project.store().writing():
        page.keyboard.type("kure now\nk")
        expect(page.locator("#saving")).to_contain_text("Saving 5 decisions")
        page.reload()
        expect(page.locator("[data-state=saving]")).to_have_count(3)
    expect(page.locator("#done")).to_contain_text("3 of")
    expected = {(first, "reject", None), (second, "edit", f"{second} now"), (third, "keep", None)}
    assert set(decisions(project)) == expected
    page.keyboard.press("u")
    expect(page.locator("#done")).to_contain_text("2 of")
