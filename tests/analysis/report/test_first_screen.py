"""The report in a browser, on a phone and in print."""

import re
import shlex

import parapivot
from tests.project import UNJUDGED


def test_run_and_its_page_say_what_was_added_whether_to_train_and_what_next(project, browser):
    label = "a_label_with_a_very_long_name_that_has_no_place_to_break_in_it"
    rows = [(f"please {verb} {count}", name) for verb, name in (("pay", label), ("call", "b")) for count in range(12)]
    project("import", project.write_csv("bot.csv", rows))
    trips = [(*row, "de", row[0].replace("please", "could you please")) for row in rows[1:]]
    project.add_trips([*trips, *((*row, pivot, row[0]) for row in rows for pivot in ("fr", "zh"))], "--corpus", "bot")
    ending = project("run", "bot.csv", "--engine", "none", "--without", "name", *UNJUDGED).stdout
    assert "Added 0 rows to your 24" in ending and "no difference" in ending

    done = parapivot.Project().report("r.html", judge=False, keep="varied", without="zh")
    assert done.overview.steps[0].command.endswith("--no-judge --corpus bot --pivot de,fr")
    assert done.overview.sources == {"round trips": 23} and done.overview.bare == 1
    project(*shlex.split(done.overview.steps[0].command)[1:])
    project("report", "r.html", "--without", "zh", *UNJUDGED)
    page = project.enter_context(browser.new_context(viewport={"width": 375, "height": 740})).new_page()
    page.goto((project.folder / "r.html").as_uri())
    added, verdict, steps = page.locator(".question").all()
    assert re.search("23 rows to your 24, in parapivot-out/bot/augmented.csv.*23 from round", added.inner_text(), re.S)
    assert done.overview.answer in verdict.inner_text() and steps.locator("li").first.bounding_box()["y"] < 700
    assert "same words as its utterance" in page.locator("#nothing ~ p").nth(1).inner_text()
    assert "please pay 0" in page.locator(".many").inner_text() and page.get_by_text("The best is German.").count()
    for medium, width in (("screen", 375), ("print", 680)):
        page.emulate_media(media=medium)
        page.set_viewport_size({"width": width, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") == width
