"""The rows kept and their cost, in `rank`; and the sources that are no paraphrases, in `rank` and `advise`."""

import pytest

from tests.project import NO_JUDGE, TRIP_COLUMNS, UNJUDGED, sentences


def table(project, by, *options):
    return {row[by]: row for row in project.json("rank", *UNJUDGED, "--by", by, *options)["rows"]}


def test_the_costs_add_up_to_the_bill_and_the_kept_rows_to_the_export(project):
    for name, endings in (("google", {"de": " today", "fr": "."}), ("yandex", {"de": " today", "fr": " now"})):
        project.serve(name).translate = lambda text, source, _, endings=endings: (
            f"{text} ёж" if source == "en" else text.removesuffix(" ёж") + endings[source]
        )
    project.add_texts([*sentences(6), *sentences(1)])
    project.crawl("google,yandex", "de,fr")
    [(spent,)] = project.sql("SELECT sum(nanodollars) / 1e9 FROM spend")
    tables = {by: table(project, by) for by in ("pivot", "engines", "route", "source", "label")}
    for rows in tables.values():
        assert sum(row["cost"] for row in rows.values()) == pytest.approx(spent)
    trips = tables["source"]["round trips"]
    assert trips["kept"] == project.json("export", "out.csv", *UNJUDGED)["kept"] == 12
    assert trips["cost_per_kept"] == pytest.approx(spent / 12)
    # Both engines bring the same German wording back, and neither is favoured for its name.
    assert {name: (row["kept"], row["kept_alone"]) for name, row in tables["route"].items() if "google:" in name} == {
        "google:de:google": (6, 0),
        "google:de:yandex": (6, 0),
        "google:fr:google": (0, 0),
        "google:fr:yandex": (6, 0),
    }
    assert tables["pivot"]["fr"]["kept_alone"] == 6 and tables["route"]["google:fr:google"]["cost_per_kept"] is None
    assert table(project, "source", "--per-utterance", 1)["round trips"]["kept"] == 7
    assert "kept" not in project.json("rank", "--no-meaning")["rows"][0]


def test_an_engine_with_no_price_is_not_called_free(project):
    text = sentences(1)[0]
    trips = [(text, "a", "mt", "de", "mt", f"{text} now"), (text, "a", "google", "fr", "google", f"{text} today")]
    project("import-paraphrases", project.write_csv("trips.csv", trips, TRIP_COLUMNS))
    rows = table(project, "pivot")
    assert (rows["de"]["kept"], rows["de"]["cost"], rows["de"]["cost_per_kept"]) == (1, None, None)
    assert rows["fr"]["cost"] == pytest.approx(2 * len(text) * 20e-6)
    assert "unknown" in project("rank", *UNJUDGED).stdout


def test_written_examples_and_names_are_counted_whole_and_neither_scored_nor_advised_on(project):
    project.serve("openai", price_per_million_characters=5)
    project(
        "import", project.write_csv("a.csv", [("please block my card", "block_card"), ("is it raining", "weather")])
    )
    project.crawl("openai", "direct,written,name")
    rows, stored = table(project, "pivot"), dict(project.sql("SELECT pivot, count(*) FROM paraphrases GROUP BY 1"))
    assert {name: row["stored"] for name, row in rows.items()} == stored and next(iter(rows)) == "direct"
    assert rows["name"]["cost"] == 0 < rows["written"]["cost"] and rows["name"]["kept"] == stored["name"]
    scores, yields = project("rank", *UNJUDGED).stdout.split("\n\n")
    assert "written" not in scores and "written" in yields

    assert [row["route"] for row in project.json("advise", *NO_JUDGE)["rows"]] == ["openai:direct:openai"]
    assert "experiment" in project.refuses("advise", "--engine", "openai", "--pivot", "written")
