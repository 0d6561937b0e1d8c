"""What written examples are said to cost, and what is suggested after them."""

import re
import shutil

import pytest

from parapivot.store.corpora import choose_corpus
from parapivot.workflows import crawling
from parapivot.workflows.command_options import CrawlOptions
from parapivot.workflows.context import Context
from parapivot.workflows.options import Choosing, Judging
from parapivot.workflows.suggestions import export_command
from tests.project import NO_JUDGE, ROOT

WRITE = ("crawl", "--engine", "openai", "--pivot", "written")
BY_TOKEN = {"price_per_million_input_tokens": 100, "price_per_million_output_tokens": 400}


@pytest.fixture
def assistant(project):
    shutil.copytree(ROOT / "examples/assistant/data", "data")
    project("import", "data")
    return project


def test_the_estimate_the_bill_and_the_ranking_agree(assistant):
    assistant.serve("openai", price_per_million_characters=100)
    estimate = assistant.json(*WRITE, "--dry-run")["cost"]
    assistant(*WRITE, "--max-cost", 0, code=1)
    assert assistant.json("status")["rows"][0]["left"] == 24 * 4
    assert assistant.json(*WRITE, "--max-cost", 5)["spent"] == pytest.approx(estimate)
    assert assistant.json("rank")["rows"][0]["cost"] == pytest.approx(estimate)


@pytest.mark.parametrize("prices", [BY_TOKEN, {"price_per_million_characters": 1000}], ids=["tokens", "characters"])
def test_the_suggested_ceiling_lets_every_prompt_go_even_if_no_usage_is_reported(assistant, prices):
    chat = assistant.serve("openai", **prices)
    chat.usage = None
    context = Context(assistant.store(), ask=lambda _: True)
    summary = crawling.crawl(context, CrawlOptions(engine="openai", pivot="written"))
    assert (len(chat.briefs), summary.left) == (24, 0)


def test_a_stopped_crawl_counts_the_examples_that_its_prompts_ask_for(assistant):
    assistant.serve("openai", **BY_TOKEN)
    summary = crawling.crawl(Context(assistant.store()), CrawlOptions(engine="openai", pivot="written", max_cost=0))
    assert summary.what_stopped_it.startswith("96 written examples could not be made.")


def test_advice_tries_the_engine_that_wrote_and_is_given_in_plain_options(assistant):
    assistant.serve("openai").translate = lambda text, *_: f'2. "Please, {text}"'
    assistant(*WRITE)
    command = assistant.json("advise", *NO_JUDGE, "--pilot", 5)["command"]
    assert command == "parapivot crawl --engine openai --pivot direct --corpus data"


def test_a_suggested_export_names_routes_only_where_pivots_cannot_tell_them_apart(project):
    project.add_trips([("I lost my card", "a", pivot, f"My card is lost, {pivot}") for pivot in ("de", "fr", "es")])
    with project.store().reading() as connection:
        context, corpus = Context(project.store()), choose_corpus(connection, None)

    def words(*routes):
        command = export_command(context, corpus, "a.csv", Judging(), Choosing(), routes)
        return re.search("a.csv (.*)--corpus", command)[1].strip()

    assert words("none:name:none") == "--pivot name"
    assert words("mt:de:mt", "mt:fr:mt") == "--without es"
    assert words("mt:de:mt", "mt:fr:mt", "mt:es:mt") == ""
    assert words("other:de:other") == "--route other:de:other"
