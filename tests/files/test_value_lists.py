"""--values, --out-of-scope, and plain tables of paraphrases."""

import pytest

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.declared import type_key
from parapivot.files.formats.round_trips import read_round_trips
from parapivot.files.formats.value_lists import read_value_lists
from parapivot.store.corpora import choose_corpus
from parapivot.store.settings import read_setting

PLAIN, WITH_SYNONYM = [["New York"], ["Rome"]], [["New York", "NYC"], ["Rome"]]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("v.csv", "city,dish\nNew York,soup\nRome,\n", PLAIN),
        ("v.csv", "Our values\n\nDish;Cities\nsoup;New York\n;Rome\n", PLAIN),
        ("v.csv", "Type,Value\ncity,New York\n,Rome\ndish,soup\n", PLAIN),
        ("v.csv", "entity,value,synonyms\ncity,New York,NYC\ncity,Rome,\n", WITH_SYNONYM),
        ("v.csv", "city,New York,NYC\ncity,Rome\n", WITH_SYNONYM),
        ("v.csv", "city,New York,Rome\ndish,soup\n", PLAIN),
        ("v.yml", "city: [New York, Rome]\n", PLAIN),
        ("v.yml", "city:\n- New York: [NYC]\n- Rome\n", WITH_SYNONYM),
        ("v.yml", "nlu:\n- lookup: city\n  examples: |\n    - New York\n    - Rome\n", PLAIN),
        ("v.json", '{"city": {"New York": ["NYC"], "Rome": []}}', WITH_SYNONYM),
        ("v.json", '[{"type": "city", "value": "New York"}, {"type": "city", "value": "Rome"}]', PLAIN),
        ("cities.txt", "New York\r\n\r\nRome\r\n", PLAIN),
    ],
)
def test_a_list_is_read_as_people_save_it(project, name, content, expected):
    lists = read_value_lists(project.write(name, content), ["city", "dish"], ReadOptions())["values"]
    assert [entries for kind, entries in lists.items() if type_key(kind) == "city"] == [expected]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("v.csv", "town\nRome\n", "The corpus's are: city"),
        ("v.yml", "city: [Rome", "YAML"),
        ("v.json", "5", "no lists"),
    ],
)
def test_a_list_that_cannot_be_used_is_refused_before_anything_is_stored(project, name, content, cause):
    texts = project.write("bot.csv", "text,label\nfly to [Oslo](city),fly\n")
    assert cause in project.refuses("import", texts, "--values", project.write(name, content))
    assert not (project.folder / "parapivot.db").exists()


def test_values_and_the_label_for_out_of_scope_stay_until_others_are_given(project):
    def settings_after(*options):
        project.add_texts(["fly to [Oslo](city)"], *options)
        with project.store().reading() as connection:
            return [
                read_setting(connection, choose_corpus(connection, None), each) for each in ("values", "out_of_scope")
            ]

    given = settings_after("--values", project.write("v.csv", "city\nRome\n"), "--out-of-scope", "a")
    assert given == settings_after() == [{"values": {"city": [["Rome"]]}}, "a"]
    assert settings_after("--values", project.write("v.csv", ""), "--out-of-scope", "") == [None, None]


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("utterance,paraphrase\nfly me home,take me home\n", None),
        ("Pairs\n\nParaphrase;Intent;Original\ntake me home;fly;fly me home\n", ("fly",)),
        ("fly me home,take me home\n", None),
        ("fly\tfly me home\ttake me home\n", ("fly",)),
    ],
)
def test_a_plain_table_of_pairs_is_read(project, content, labels):
    [trip], _ = read_round_trips(project.write("pairs.csv", content), ReadOptions())
    assert (trip.utterance, trip.paraphrase, trip.labels) == ("fly me home", "take me home", labels)
    assert str(trip.route) == "imported:direct:imported"


def test_a_header_in_unknown_words_is_not_taken_for_a_pair(project):
    with pytest.raises(InputError, match="looks like a header"):
        read_round_trips(project.write("pairs.csv", "Satz,Umformulierung\nflieg heim,ab nach Hause\n"), ReadOptions())
