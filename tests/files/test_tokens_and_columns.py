"""Tag schemes, scripts without spaces, and columns that have no name or should not be there."""

import pytest

from parapivot.basics.errors import InputError
from parapivot.basics.records import Entity, Utterance
from parapivot.files.formats.spans.tokens import read_tagged, tag_like
from parapivot.workflows.word_lists import open_glossary
from tests.project import UNJUDGED


def conll(tokens, tags):
    return "# intent = eat\n" + "".join(map("{}\t{}\n".format, tokens, tags.split())) + "\n"


def test_a_file_of_characters_gets_characters_in_its_own_scheme(project):
    original = conll("我想吃小笼包", "O O O B-dish M-dish E-dish")
    project("import", project.write("zh.conll", original), "--language", "zh")
    project.add_trips([("我 想 吃 小 笼 包", "eat", "de", "我要来点小 笼 包")])
    project("export", "out.conll", *UNJUDGED)
    assert project.read("out.conll").decode() == original + conll("我要来点小笼包", "O O O O B-dish M-dish E-dish")


def test_a_file_of_words_gets_no_clause_as_a_token():
    tags, tokens = ["O", "O", "B-dish"], ["我", "想吃", "饺子"]
    assert tag_like(tags, Utterance("给 我 饺子", (), (Entity(4, 6, "dish"),)), tokens)[0] == ["给", "我", "饺子"]
    with pytest.raises(ValueError, match="not cut into words"):
        tag_like(tags, Utterance("请给我来一份饺子", (), (Entity(6, 8, "dish"),)), tokens)


@pytest.mark.parametrize(("old", "new"), [("去KTV", ["到", "K", "T", "V"]), (["去", "KTV"], ["到", "KTV"])])
def test_latin_words_among_characters_are_cut_as_before(old, new):
    assert tag_like([], Utterance("到KTV"), old)[0] == new


def test_an_unknown_tag_is_named():
    with pytest.raises(ValueError, match='the tag "X-dish" is not known'):
        read_tagged("hot soup", ["hot", "soup"], ["B-dish", "X-dish"])


def test_a_last_column_without_a_name_is_kept(project):
    project("import", project.write("a.csv", "text,label,,\nopen up,door,ask Kim,\nshut it,door,,\n"))
    project("export", "out.csv", *UNJUDGED)
    assert project.read("out.csv") == b"text,label,,weight,source,route\nopen up,door,ask Kim,1,,\nshut it,door,,1,,\n"


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("open up,door,\nwell, shut it,door,\n", "row 3: more cells than the header has columns"),
        ("open up,door\nwell, shut it,door\n", "row 3: it has a cell under the header's empty end"),
    ],
)
def test_a_text_with_a_bare_comma_does_not_spill_into_that_column(project, rows, said):
    assert said in project.refuses("import", project.write("a.csv", f"text,label,\n{rows}"))


@pytest.mark.parametrize(
    ("name", "content"), [("g.csv", "Gold Plan, Goldtarif"), ("g.txt", "Gold Plan,Goldtarif"), ("g.csv", '"a","b"')]
)
def test_a_glossary_with_commas_between_columns_is_refused(project, name, content):
    with pytest.raises(InputError, match="several columns"):
        open_glossary(project.write(name, content))


@pytest.mark.parametrize(
    ("name", "content"), [("g.csv", '"Hill, Ltd.",\n"Top 1,000",'), ("g.txt", "Hill, Ltd.\nTop 1,000")]
)
def test_a_term_may_hold_a_comma(project, name, content):
    assert open_glossary(project.write(name, content)).terms == ["Hill, Ltd.", "Top 1,000"]
