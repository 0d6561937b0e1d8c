"""Phrase tables, their expansion, the decoder, tuning and the experiment."""

import ast
import csv
import math
import random
from itertools import product

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from parapivot.analysis.judging.bleu import bleu_statistics, corpus_bleu
from parapivot.analysis.phrases.rewriting.language_models import load_arpa
from parapivot.analysis.smt.decoder import Decoder, Search
from parapivot.analysis.smt.tuning import TuningLists
from tests.parallel import mine_linked, toy_corpus, write_arpa

TABLE = """\
utilizado ||| used ||| 0.5 0.4 0.6 0.3 ||| 0-0 ||| 1 2 3
utilizado ||| spent ||| 0.1 0.2 0.4 0.1
empleado ||| used ||| 0.2 0.2 0.2 0.2
empleado ||| employee ||| 0.9 0.9 0.8 0.8
ser ||| be ||| 1 1 1 1
puede ser ||| can &apos;t be ||| 1 1 1 1
"""
SPANISH = [
    *[("utilizado", "utilisé")] * 2,
    *((word, "utilisé") for word in ("usado", "empleado", "Pérez", "7", "útil", "usa")),
    ("puede ser", "peut être"),
    ("tal vez", "peut être"),
]
TEXT = "Tal vez ser usado, Pérez 7.\n\nser\n"


def read_table(project, name):
    fields = [line.split(" ||| ") for line in project.read(name).decode().splitlines()]
    return {(source, target): [float(each) for each in scores.split()] for source, target, scores, *_ in fields}


def test_training_gives_the_four_standard_scores(project):
    project.write("s", "la casa\nla casa\nla mesa ya\ncasa\n")
    project.write("t", "the house\nthe home\na | table\nhouse\n")
    project.write("links", "0-0 1-1\n0-0 1-1\n0-0 1-2\n0-0\n")
    project("smt", "train", "s", "t", "table", "--alignments", "links")
    table = read_table(project, "table")
    assert table["casa", "house"] == pytest.approx([1, 1, 2 / 3, 2 / 3])
    assert table["la casa", "the house"] == pytest.approx([1, 1, 1 / 2, 2 / 3 * 2 / 3])
    assert table["mesa ya", "&#124; table"] == pytest.approx([1 / 2, 1, 1 / 2, 1])
    assert table["la", "a"] == pytest.approx([1, 1, 1 / 4, 1 / 3])
    assert "input file" in project.refuses("smt", "train", "s", "t", "t")


@pytest.fixture
def spanish(project):
    mine_linked(project, SPANISH, "fr", "--language", "es")
    project.write("table", TABLE)
    project.write("text", TEXT)
    return project


def test_expansion_adds_the_paraphrases_translations_with_the_extra_feature(spanish):
    spanish("smt", "expand", "table", "text", "wider", "--language", "es")
    old, new = read_table(spanish, "table"), read_table(spanish, "wider")
    assert new == {key: [*scores, 1] for key, scores in old.items()} | {
        ("usado", "used"): [0.5, 0.4, 0.6, 0.3, 2 / 8],
        ("usado", "spent"): [0.1, 0.2, 0.4, 0.1, 2 / 8],
        ("usado", "employee"): [0.9, 0.9, 0.8, 0.8, 1 / 8],
        ("vez", "be"): [1, 1, 1, 1, 1 / 2],
        ("tal vez", "can &apos;t be"): [1, 1, 1, 1, 1 / 2],
    }
    assert b"0.3 1 ||| 0-0 ||| 1 2 3\n" in spanish.read("wider")
    spanish("smt", "expand", "table", "text", "narrow", "--words-only", "--min-probability", 0.2, "--no-feature")
    old["vez", "be"] = old["ser", "be"]
    assert read_table(spanish, "narrow") == old | {
        ("usado", each): old["utilizado", each] for each in ("used", "spent")
    }

    def coverage(table):
        return {row["order"]: row["coverage"] for row in spanish.json("smt", "coverage", table, "text")["rows"]}

    assert coverage("table") == {1: 1 / 8, 2: 0, 3: 0, 4: 0}
    assert coverage("wider") == {1: 3 / 8, 2: 1 / 7, 3: 0, 4: 0}


def test_names_and_numbers_get_no_paraphrases(project):
    pairs = [("Pablo", "x"), ("tres", "x"), ("usado", "x"), ("utilizado", "x"), ("con Lima", "y x")]
    mine_linked(project, pairs, "fr", "--language", "es")
    project("smt", "expand", project.write("t", TABLE), project.write("s", "Pablo tres\nUsado lima\n"), "wider")
    assert {source for source, _ in read_table(project, "wider").keys() - read_table(project, "t").keys()} == {"usado"}


def test_escapes_reach_the_language_model_and_spellings_do_not_matter(project):
    project.write("table", "l’ ||| it ||| 1\ne\u0301te\u0301 ||| be ||| 0.6\ne\u0301te\u0301 ||| &apos;s ||| 0.4\n")
    write_arpa(project.folder / "m.arpa", {"it": -1, "be": -3, "&apos;s": -3}, {"it &apos;s": -0.1})
    command = ["smt", "translate", "table", project.write("text", "L'été\n"), "--lm", "m.arpa", "--language", "fr"]
    assert project(*command).stdout == "it's\n"


def test_a_lattices_paths_are_the_sentence_and_its_paraphrases(spanish):
    def paths(nodes, at=0):
        if at == len(nodes):
            return {(): 1}
        return {
            (word, *rest): weight * later
            for word, weight, distance in nodes[at]
            for rest, later in paths(nodes, at + distance).items()
        }

    first, blank, last = map(ast.literal_eval, spanish("smt", "lattice", "table", "text").stdout.splitlines())
    starts, words = (
        {"tal vez": 1, "puede ser": 1 / 2, "tal ser": 1 / 2},
        {"usado": 1, "utilizado": 2 / 8, "empleado": 1 / 8},
    )
    expected = {f"{a} ser {b} , pérez 7 .": starts[a] * words[b] for a, b in product(starts, words)}
    assert {" ".join(path): weight for path, weight in paths(first).items()} == expected
    assert (blank, last) == ((), ((("ser", 1, 1),),))
    assert "útil" in spanish("smt", "lattice", "text").stdout


@pytest.mark.parametrize(
    "line", ["a ||| b", "a ||| b ||| x", " ||| b ||| 1 1", "a ||| b ||| 1", "a ||| b ||| 1 nan", "a ||| b ||| -1 1"]
)
def test_a_malformed_table_is_refused_with_its_line(project, line):
    project.write("table", f"c ||| d ||| 1 1\n\n{line}\n")
    assert "table, line 3" in project.refuses("smt", "coverage", "table", project.write("text", "a\n"))


def test_real_moses_tables_are_read(project, data):
    moses, hansards = data / "smt/moses-fr-en", data / "smt/hansards-fr-en"
    files = moses / "phrase-table.0-0.gz", moses / "to-translate.txt"
    lines = project("smt", "translate", *files, "--lm", moses / "europarl.lm", "--language", "fr").stdout.splitlines()
    assert len(lines) == 5 and lines[0].startswith("mr president,")
    sources = {line.split(" ||| ")[0] for line in (hansards / "tm").read_text(encoding="utf-8").splitlines()}
    words = set((hansards / "input").read_text(encoding="utf-8").split())
    row = project.json("smt", "coverage", hansards / "tm", hansards / "input")["rows"][0]
    assert row["coverage"] == len(words & sources) / len(words)


def every_translation(sentence, table, model, weights, limit):
    """Each output's best score, by trying everything."""
    best = {}

    def extend(left, end, words, score):
        if not left:
            text = " ".join(words)
            best[text] = max(best.get(text, -math.inf), score + weights[-2] * model.score(text) * math.log(10))
        for start in left:
            for stop in range(start + 1, len(sentence) + 1):
                near = abs(start - end) <= limit and (start == min(left) or stop - min(left) <= limit)
                phrase = " ".join(sentence[start:stop])
                if near and left >= set(range(start, stop)) and (phrase in table or stop == start + 1):
                    for target, scores in table.get(phrase, [(phrase, (0,))]):
                        features = [*scores, len(target.split()), 1, phrase not in table, 0, -abs(start - end)]
                        extend(
                            left - set(range(start, stop)), stop, [*words, target], score + np.dot(features, weights)
                        )

    extend(set(range(len(sentence))), 0, [], 0)
    return best


@pytest.mark.parametrize("seed", range(40))
def test_a_wide_beam_finds_what_exhaustive_search_does(tmp_path, seed):
    generator = random.Random(seed)

    def phrase(letters):
        return " ".join(generator.choices(letters, k=generator.randint(1, 2)))

    bigrams = {f"{a} {b}": -generator.random() for a, b in product(["<s>", *"wxyz"], [*"wxyz", "</s>"])}
    unigrams = {word: -1 - generator.random() for word in "wxyz"}
    model = load_arpa(write_arpa(tmp_path / "m.arpa", unigrams, dict(generator.sample(sorted(bigrams.items()), 12))))
    table = {phrase("abc"): [(phrase("wxyz"), (-generator.random(),)) for _ in range(2)] for _ in range(7)}
    sentence, limit = tuple(generator.choices("abcd", k=1 + seed % 5)), generator.randint(0, 5)
    weights = [generator.uniform(-0.3, 1) for _ in range(6)]
    expected = every_translation(sentence, table, model, weights, limit)
    found = Decoder(table, model, weights, Search(10**6, limit)).translate(sentence, 8)
    assert [each.score for each in found] == pytest.approx(sorted(expected.values())[::-1][: len(found)], abs=1e-4)
    assert all(each.score == pytest.approx(expected[each.tokens], abs=1e-4) for each in found)
    assert len(found) >= min(2, len(expected))
    assert Decoder(table, model, weights, Search(1, limit)).translate(sentence)[0].tokens in expected


TEXTS = st.lists(st.sampled_from(["a", "B", "c,", "1.5", "d"]), max_size=9).map(" ".join)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_corpus_bleu_equals_sacrebleus(pairs):
    candidates, references = zip(*pairs, strict=True)
    expected = sacrebleu.corpus_bleu(candidates, [references], lowercase=True).score / 100
    assert corpus_bleu(bleu_statistics(candidates, references).sum(axis=0)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_no_point_on_a_line_beats_the_line_search(seed):
    generator = np.random.default_rng(seed)
    pools = []
    for size in generator.integers(1, 9, 6):
        texts = [" ".join(generator.choice(list("abc"), 7)) for _ in range(size + 1)]
        features = map(tuple, np.column_stack([generator.normal(size=size), generator.integers(3, size=size)]))
        pools.append(dict(zip(features, bleu_statistics(texts[1:], texts[:1] * size), strict=True)))
    candidates, point, direction = TuningLists(pools), generator.normal(size=2), np.eye(2)[seed % 2]
    step, bleu = candidates.search_line(point, direction)
    assert candidates.bleu(point + step * direction) == pytest.approx(bleu)
    assert max(candidates.bleu(point + each * direction) for each in np.linspace(-20, 20, 1000)) <= bleu + 1e-12


def test_tuning_finds_the_weights_that_give_the_references(project):
    project.write("table", "".join(f"{w} ||| {w}1 ||| 0.9 0.2\n{w} ||| {w}2 ||| 0.1 0.3\n" for w in "abcde"))
    project.write("text", "a b c d e\ne d c b a ñ\n")
    project.write("reference", "a2 b2 c2 d2 e2\ne2 d2 c2 b2 a2 ñ\n")
    project.write("english", "other words alone\n")
    project("smt", "lm", "english", "m.arpa")
    [row] = project.json("smt", "tune", "table", "text", "reference", "w.json", "--lm", "m.arpa")["rows"]
    assert row["bleu_before"] < 0.1 and row["bleu"] == 1
    command = ["smt", "translate", "table", "text", "--lm", "m.arpa", "--weights", "w.json"]
    assert project(*command).stdout == project.read("reference").decode()
    project.write("table", "a ||| b ||| 1\n")
    assert "weights for 2 scores" in project.refuses(*command)


def test_the_experiment_gains_from_right_paraphrases_resumes_and_scores_its_sheet(project):
    distinct = sorted({(french, english.replace("large", "big")) for english, french in toy_corpus()})
    random.Random(0).shuffle(distinct)
    unseen = [(french.replace("grande", "vaste"), english) for french, english in distinct]
    parts = {"train": distinct[:30] * 4, "tune": unseen[30:41], "test": [*unseen[41:], distinct[0]]}
    for name, pairs in parts.items():
        for side, language in enumerate(("fr", "en")):
            project.write(f"{name}.{language}", "".join(pair[side] + "\n" for pair in pairs))
    mine_linked(project, [("vaste", "groß"), ("grande", "groß")], "de", "--language", "fr")
    command = ["smt", "experiment", "train.fr", "train.en", "--tune", "tune.fr", "tune.en", "--size", "60,120"]
    assert "would flatter" in project.refuses(*command, "--test", "train.fr", "train.en")
    command += ["--test", "test.fr", "test.en", "--out", "out", "--rounds", 2]
    result = project.json(*command)
    baseline, words, *_ = result["rows"]
    assert len(result["rows"]) == 8 and not baseline["significant"] and result["judged"] == []
    assert result["left_out"] >= 1 and result["test_sentences"] <= len(unseen[41:])
    assert words["gain"] > 0 and words["newly_covered"] == 1 and words["in_reference"] > 0.5
    assert project.read("out/bleu.png").startswith(b"\x89PNG")

    kept = project.folder / "out/60/table.gz"
    written_at = kept.stat().st_mtime_ns
    (project.folder / "out/120/single-words-translations.json").unlink()
    sheet = csv.DictReader(project.read("out/60/sheet.csv").decode("utf-8-sig").splitlines())
    project.write_csv("out/60/sheet.csv", [(row["item"], "y") for row in sheet], ("item", "correct"))
    again = project.json(*command)
    assert again["rows"] == result["rows"] and kept.stat().st_mtime_ns == written_at
    assert [row["accuracy"] for row in again["judged"]] == [1] * 3
    assert "other inputs or settings" in project.refuses(*command, "--beam", 5)
