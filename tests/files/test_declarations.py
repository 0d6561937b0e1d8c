"""Labels' descriptions and lists of entity values, as each format declares them."""

import json
import zipfile

import pytest

from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import read_file
from tests.files.declaring import ABOUT, CITIES, DOCUMENTS, ENTRIES, EXAMPLE

PIECES = [{"text": "fly to "}, {"text": "Oslo", "alias": "city", "meta": "@place"}]
AGENT = {
    "intents/fly.json": {"name": "fly", "description": ABOUT["fly"]},
    "intents/fly_usersays_en.json": [{"data": PIECES}],
    "entities/place_entries_en.json": [*ENTRIES, {"value": "@sys.any:place", "synonyms": []}],
    "entities/place_entries_de.json": [{"value": "Rom", "synonyms": []}],
}
RASA = {
    "nlu.yml": "nlu:\n- intent: fly\n  metadata:\n    description: Books a flight.\n  examples: |\n    - fly\n"
    "- lookup: city\n  examples: |\n    - Rome\n    - no\n- synonym: New York\n  examples: |\n    - NYC\n",
    "nlu.md": "## intent:fly\n- fly\n## lookup:city\n- Rome\n<!--\n- Ur\n-->\n- no\n## synonym:New York\n- NYC\n",
    "nlu.json": json.dumps(
        {
            "rasa_nlu_data": {
                "common_examples": [EXAMPLE],
                "lookup_tables": [{"name": "city", "elements": ["Rome", "no"]}],
                "entity_synonyms": ENTRIES[:1],
            }
        }
    ),
}


def layout_of(path):
    return json.loads(json.dumps(read_file(path, ReadOptions()).layout))


@pytest.mark.parametrize("tool", DOCUMENTS)
def test_a_project_declares_its_lists_and_descriptions(project, tool):
    layout = layout_of(project.write("bot.json", json.dumps(DOCUMENTS[tool])))
    assert layout["values"]["city"] == CITIES["city"]
    assert layout.get("descriptions") == (None if tool in ("alexa", "snips") else ABOUT)


def test_a_dialogflow_agent_declares_the_same_zipped_or_not(project):
    with zipfile.ZipFile(project.folder / "agent.zip", "w") as agent:
        for name, content in AGENT.items():
            agent.write(project.write(f"agent/{name}", json.dumps(content)), name)
    for path in ("agent.zip", "agent/intents/fly_usersays_en.json"):
        layout = layout_of(project.folder / path)
        assert (layout["descriptions"], layout["values"]) == (ABOUT, CITIES)


@pytest.mark.parametrize("name", RASA)
def test_rasa_declares_lookups_and_synonyms(project, name):
    layout = layout_of(project.write(name, RASA[name]))
    assert (layout["values"], layout["synonyms"]) == ({"city": [["Rome"], ["no"]]}, [["New York", "NYC"]])
    assert layout.get("descriptions") == (ABOUT if name == "nlu.yml" else None)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text,intent,Description\nfly me,fly,Books a flight.\nfly us,fly,\nhi,greet,\n", ABOUT),
        ("Intent Display Name,Language,Phrase,Description\nfly,en,fly me,Books a flight.\n,,fly us,\n", ABOUT),
        ("text,intent,description\nfly me,fly,Ann's ticket\nfly us,fly,Bob's ticket\n", None),
        ("text,intent,description\nfly me,fly,Ann's ticket\nhi,greet,Bob's ticket\n", None),
    ],
)
def test_a_column_describes_labels_only_if_it_follows_them(project, content, expected):
    assert layout_of(project.write("bot.csv", content)).get("descriptions") == expected
