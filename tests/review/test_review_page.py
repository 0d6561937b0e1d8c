"""The review page, in Debian's Chromium. Set PARAPIVOT_SCREENSHOTS to a folder to keep pictures of it."""

import http.client
import os
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.files.test_export import HUMAN, LOST, TRIPS
from tests.project import UNJUDGED

HOSTILE = '<img src=x onerror="document.title=1"> I have lost my key'
HEBREW = "איבדתי את הכרטיס שלי, מה עושים?"
MORE = [
    (HOSTILE, "<b>key</b>", "de", HOSTILE.replace("have lost", "lost")),
    ("fly me to [Oslo](city)", "fly", "de", "please fly me to Oslo"),
    (HEBREW, "hebrew", "de", "איבדתי את הכרטיס שלי, מה לעשות?"),
]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium, which .ci/servers installs")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def serve(project, *options):
    project.add_trips(TRIPS + MORE)
    process = project.start("review", *UNJUDGED, *options, stdout=subprocess.PIPE)
    return process, process.stdout.readline().strip()


def open_page(project, browser, url, **options):
    page = project.enter_context(browser.new_context(**options)).new_page()
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.goto(url)
    expect(page.locator(".candidate:focus")).to_have_count(1)
    return page


def decisions(project):
    return project.sql("SELECT paraphrase, decision, edited FROM reviewed ORDER BY paraphrase")


def search(page, text):
    page.keyboard.press("/")
    page.keyboard.press("Control+a")
    page.keyboard.type(text)
    expect(page.locator("section")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator(".candidate:focus")).to_have_count(1)


def test_a_review_from_the_keyboard_alone(project, browser):
    process, url = serve(project, "--per-utterance", 1)
    page = open_page(project, browser, url)
    search(page, "lost my card")
    rejected = page.locator(".candidate .text").inner_text()
    page.keyboard.press("r")
    expect(page.locator(".candidate")).to_have_count(2)
    assert decisions(project) == [(rejected, "reject", None)]
    page.keyboard.press("u")
    expect(page.locator("#done")).to_contain_text("0 of")
    assert not decisions(project)

    search(page, "Oslo")
    expect(page.locator(".candidate .entity")).to_have_text("Oslo")
    expect(page.locator("mark")).to_have_text("please")
    for text, outcome in (("take me there", ".problem"), ("take me to Oslo", "[data-decision=edit]")):
        page.keyboard.press("Control+a" if page.locator(".editor").count() else "e")
        page.keyboard.press("Control+a")
        page.keyboard.type(text + "\n")
        expect(page.locator(outcome)).to_contain_text("Oslo")

    search(page, "human")
    page.keyboard.type("ka")
    page.keyboard.type("a person, please\n")
    expect(page.locator("#done")).to_contain_text("3 of")
    page.keyboard.press("x")
    expect(page.locator("#message")).to_contain_text("Wrote 5 originals")
    written = project.read("parapivot-out/trips/augmented.csv").decode()
    assert "take me to Oslo" in written and "a person, please" in written
    process.send_signal(signal.SIGINT)
    assert "1 keep" in process.communicate(timeout=10)[1] and process.returncode == 0
    page.keyboard.press("r")
    expect(page.locator("#message")).to_contain_text("was not saved")


def test_it_filters_keeps_text_as_text_and_fits_any_screen(project, browser):
    _, url = serve(project)
    for scheme, width in (("light", 1280), ("dark", 1280), ("light", 375), ("dark", 375)):
        page = open_page(project, browser, url, color_scheme=scheme, viewport={"width": width, "height": 800})
        assert page.locator("html").evaluate("page => page.scrollWidth") <= width
        if folder := os.environ.get("PARAPIVOT_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"review-{scheme}-{width}.png"), full_page=True)
    expect(page.get_by_text(HOSTILE, exact=True)).to_be_visible()
    assert not page.locator("main img, main b").count() and page.title() == "Review paraphrases"
    assert page.get_by_text(HEBREW, exact=True).evaluate("text => getComputedStyle(text).direction") == "rtl"
    page.get_by_label("Label").select_option("lost")
    expect(page.locator(".source .text")).to_have_text([LOST])
    expect(page.get_by_text("weather")).to_have_count(0)
    page.get_by_label("Show rejected").check()
    expect(page.locator(".candidate", has_text="weather")).to_contain_text("too far from its utterance")
    page.get_by_label("Label").select_option("")
    page.get_by_label("Route").select_option("mt:it:mt")
    expect(page.locator(".candidate .text")).to_have_text(["I have misplaced my card"])


def test_a_blind_sample_hides_scores_and_routes_and_ends_with_the_share(project, browser):
    page = open_page(project, browser, serve(project, "--sample", 4)[1])
    assert not any(word in page.inner_text("main") for word in ("mt:", "score", "similarity", "kept"))
    page.keyboard.type("kkkr")
    expect(page.locator("#message")).to_contain_text("You accepted 75% of 4")
    assert project.sql("SELECT count(*) FROM reviewed WHERE blind") == [(4,)]


def test_it_answers_only_on_loopback_to_its_own_origin_and_token(project):
    address = urlsplit(serve(project)[1])
    token = address.query.removeprefix("token=")

    def status(method, path, **headers):
        connection = http.client.HTTPConnection(address.netloc)
        project.callback(connection.close)
        body = f'{{"position": 1, "paraphrase": "{HUMAN} now", "decision": "own"}}' if method == "POST" else None
        connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
        return connection.getresponse().status

    assert address.hostname == "127.0.0.1" and status("GET", f"/?{address.query}") == 200
    assert status("GET", "/") == status("GET", "/about", X_Token="wrong") == status("POST", "/decide") == 403
    assert status("GET", f"/?{address.query}", Host=f"other.example:{address.port}") == 403
    assert status("POST", "/decide", X_Token=token, Origin="http://other.example") == 403
    assert not decisions(project) and status("POST", "/decide", X_Token=token) == 200 and decisions(project)


def test_quick_keys_decide_about_the_rows_that_were_meant_though_the_store_is_busy(project, browser):
    page = open_page(project, browser, serve(project)[1])
    search(page, "lost my card")
    first, second, third = page.locator(".candidate .text").all_inner_texts()
    with project.store().writing():
        page.keyboard.type("kure now\nk")
    expect(page.locator("#done")).to_contain_text("3 of")
    assert set(decisions(project)) == {
        (first, "reject", None),
        (second, "edit", f"{second} now"),
        (third, "keep", None),
    }
