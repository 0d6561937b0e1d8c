"""Mining parallel text, and looking phrases up."""

import csv
import gzip
import math
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parapivot.analysis.phrases.mining.alignment import grow_diag_final_and
from parapivot.analysis.phrases.mining.extraction import Spans, count_pairs, link_up, number_phrases, unpack
from parapivot.analysis.phrases.mining.links import format_links
from parapivot.analysis.phrases.mining.spill import Spill
from parapivot.analysis.phrases.tokens import Tokeniser, join_tokens
from parapivot.store.analysis.mined import SentencePair
from tests.parallel import WORKED, mine_linked, toy_corpus
from tests.project import sentences, wait_until


def by_definition(pairs, longest):
    counts = Counter()
    for source, pivot, links in pairs:
        spans = [
            [(a, b) for a in range(len(side)) for b in range(a + 1, min(a + longest, len(side)) + 1)]
            for side in (source, pivot)
        ]
        for a, b in spans[0]:
            for c, d in spans[1]:
                inside = [(a <= i < b, c <= j < d) for i, j in links]
                if (True, True) in inside and all(x == y for x, y in inside):
                    counts[" ".join(source[a:b]), " ".join(pivot[c:d])] += 1
    return counts


@st.composite
def linked_pairs(draw):
    source, pivot = (draw(st.lists(st.sampled_from(["a", "ab", "b", "é"]), min_size=1, max_size=7)) for _ in "sp")
    link = st.tuples(st.integers(0, len(source) - 1), st.integers(0, len(pivot) - 1))
    return source, pivot, sorted(draw(st.sets(link, max_size=6)))


@given(st.lists(linked_pairs(), min_size=1, max_size=6), st.integers(1, 6), st.integers(1, 3), st.integers(1, 9))
def test_counts_equal_the_definition_however_they_are_sharded(tmp_path_factory, pairs, longest, shards, block):
    rows = [SentencePair(" ".join(source), " ".join(pivot), format_links(links)) for source, pivot, links in pairs]
    vocabularies = link_up(rows)[1]
    spill = Spill(tmp_path_factory.mktemp("spill"), block)
    for shard in filter(None, (rows[start::shards] for start in range(shards))):
        spill.add(count_pairs(link_up(shard, vocabularies)[0], longest))
    totals = [
        [
            row
            for keys, counts in spill.phrases(side)
            for row in zip(vocabularies[side].texts(keys), counts, strict=True)
        ]
        for side in (0, 1)
    ]
    expected = by_definition(pairs, longest)
    for side in (0, 1):
        found = [
            ((totals[side][a][0], totals[1 - side][b][0])[:: 1 - 2 * side], count)
            for columns in spill.pairs(side)
            for a, b, count in zip(*columns, strict=True)
        ]
        assert sorted(found) == sorted(expected.items())
        assert totals[side] == sorted(Counter(pair[side] for pair in expected.elements()).items())


def test_long_phrases_of_a_large_vocabulary_are_counted_right():
    generator = random.Random(0)
    words = [[f"w{generator.randrange(9000)}" for _ in range(9)] for _ in range(1100)] * 2
    links = [(n, n) for n in range(9)]
    rows = [SentencePair(" ".join(each), " ".join(each), format_links(links)) for each in words]
    text, (vocabulary, _) = link_up(rows)
    counts = count_pairs(text, 8)
    texts = vocabulary.texts(counts.phrases)
    found = {(texts[a], texts[b]): n for a, b, n in zip(*unpack(counts.pairs), counts.counts, strict=True)}
    assert found == by_definition([(each, each, links) for each in words], 8)


def test_phrases_are_numbered_alike_where_a_key_has_no_room_for_its_position():
    generator = np.random.default_rng(0)
    tokens, starts = generator.integers(1, 4, 200_000, np.int32), np.arange(199_990, dtype=np.int32)
    spans = Spans(starts, generator.integers(1, 6, len(starts), np.int8))
    assert np.array_equal(number_phrases(tokens, spans, 5)[1], number_phrases(tokens << 29, spans, 5)[1])


def test_symmetrising_grows_to_neighbours_and_ends_with_links_of_two_new_words():
    forward, backward = [(0, 0), (1, 1), (1, 2), (0, 5), (6, 7)], [(0, 0), (1, 1), (2, 3), (0, 1), (6, 9)]
    assert grow_diag_final_and(forward, backward) == [(0, 0), (1, 1), (1, 2), (2, 3), (6, 7)]


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("en", "I can't e-mail $1,000.50 (today).", "I can 't e-mail $ 1,000.50 ( today ) ."),
        ("fr", "Qu'est-ce que l'Europe?", "Qu' est-ce que l' Europe ?"),
        ("es", "¿Qué pasa, señor?", "¿ Qué pasa , señor ?"),
        ("zh", "取消订单。", "取消 订单 。"),
        ("th", "ฉันต้องการยกเลิก", "ฉัน ต้องการ ยกเลิก"),
    ],
)
def test_tokens_are_found_and_joined_again(language, text, tokens):
    cut = Tokeniser(language)
    assert cut(text) == cut(tokens) == tokens
    assert [text[start:end] for start, end in cut.spans(text)] == tokens.split()
    assert join_tokens(tokens.split()) == text


def probabilities(project, *arguments):
    rows = project.json("phrases", "lookup", *arguments, "--no-meaning")["rows"]
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    return {row["paraphrase"]: pytest.approx(row["probability"], abs=1e-12) for row in rows}


def test_the_probability_is_the_talks_formula_in_lookups_and_in_sql(either):
    mine_linked(either, WORKED)
    # car: voiture 3, wagon 1. voiture: car 3, auto 2, vehicle 1. wagon: car 1, carriage 2, vehicle 1.
    expected = {"auto": 3 / 4 * 2 / 6, "vehicle": 3 / 4 * 1 / 6 + 1 / 4 * 1 / 4, "carriage": 1 / 4 * 2 / 4}
    assert probabilities(either, "Car") == expected
    in_sql = dict(either.sql("SELECT paraphrase, probability FROM phrase_paraphrases WHERE phrase = 'car'"))
    assert in_sql == pytest.approx(expected)
    rows = either.json("phrases", "lookup", "car", "unheard of")
    vehicle = next(row for row in rows["rows"] if row["paraphrase"] == "vehicle")
    assert [(way["pivot_phrase"], way["probability"]) for way in vehicle["pivots"]] == [
        ("voiture", 1 / 8),
        ("wagon", 1 / 16),
    ]
    assert rows["not_found"] == ["unheard of"]

    mine_linked(either, [("car", "auto"), ("motor", "auto"), ("auto", "auto"), ("auto", "auto")], "de")
    mine_linked(either, [("house", "casa"), ("home", "casa")], "es")
    mean = {"auto": (1 / 4 + 2 / 4) / 2, "vehicle": 3 / 32, "carriage": 1 / 16, "motor": 1 / 8}
    assert probabilities(either, "car") == mean
    assert probabilities(either, "car", "--from", "fr") == expected
    either("phrases", "remove", "de")
    assert probabilities(either, "car") == expected
    assert either.sql("SELECT count(*) FROM phrases") == [(6,)]


def test_probabilities_follow_the_formula_on_random_corpora(project):
    generator, expected = random.Random(1), defaultdict(list)
    for pivot in ("fr", "de", "es"):
        pairs = [(f"e{generator.randrange(9)}", f"f{generator.randrange(7)}") for _ in range(25)]
        mine_linked(project, pairs, pivot)
        for e1 in {e for e, _ in pairs}:
            own, sums = [f for e, f in pairs if e == e1], Counter()
            for f in own:
                others = [e for e, g in pairs if g == f]
                for e2 in others:
                    sums[e2] += 1 / len(own) / len(others)
            expected[e1].append(sums)
    for e1, sums in expected.items():
        assert probabilities(project, e1) == {e: p / len(sums) for e, p in sum(sums, Counter()).items() if e != e1}


def test_the_likeliest_paraphrase_may_lead_in_no_single_corpus(project):
    for pivot, favourite in (("fr", "motor"), ("de", "ride")):
        mine_linked(project, [(word, "x") for word in ["car"] * 5 + [favourite] * 3 + ["auto"] * 2], pivot)
    project("phrases", "export", "top.tsv", "--top", 1, "--no-meaning")
    assert b"\ncar\tauto\t0.2\t" in project.read("top.tsv")


def test_exports_hold_what_a_lookup_gives(project):
    mine_linked(project, [*WORKED, ("=cmd", "voiture")])
    project("phrases", "export", "all.tsv", "--no-meaning")
    project("phrases", "export", "all.ppdb.gz", "--no-meaning", "--min-count", 4)
    table = csv.DictReader(project.read("all.tsv").decode().splitlines(), delimiter="\t")
    rows = {row["paraphrase"]: row for row in table if row["phrase"] == "car"}
    expected = probabilities(project, "car")
    assert {name.removeprefix("'"): float(row["probability"]) for name, row in rows.items()} == expected
    assert "'=cmd" in rows
    lines = [line.split(" ||| ") for line in gzip.decompress(project.read("all.ppdb.gz")).decode().splitlines()]
    assert {tuple(line[:2]) for line in lines} == {("[X]", "car")}
    features = dict(each.split("=") for each in next(line for line in lines if line[2] == "auto")[3].split())
    assert math.exp(-float(features["p(e|f)"])) == pytest.approx(3 / 4 * 2 / 7, rel=1e-4)
    assert math.exp(-float(features["p(f|e)"])) == pytest.approx(3 / 7, rel=1e-4)
    assert "is the store" in project.refuses("phrases", "export", "parapivot.db", "--format", "tsv")


def test_eflomal_finds_the_paraphrases_and_every_form_of_file_is_the_same_corpus(project):
    pairs = toy_corpus()
    project.write("a.en.gz", gzip.compress("".join(f"{e}\r\n" for e, _ in pairs).encode("utf-8-sig")))
    project.write("a.fr", "".join(f"{f}\n" for _, f in pairs) + "\n\n", "utf-16")
    [corpus] = project.json("phrases", "mine", "a.en.gz", "a.fr", "--pivot", "French")["rows"]
    assert (corpus["added"], corpus["sentence_pairs"]) == (True, len(pairs))
    assert project.json("phrases", "lookup", "big", "--top", 1)["rows"][0]["paraphrase"] == "large"

    project.write("joined.txt", "\n".join(f"{e} ||| {f}\n" for e, f in pairs), "utf-16")
    units = "".join(
        f'<tu><tuv xml:lang="fr-FR"><seg><bpt>&lt;b&gt;</bpt><hi>{f}</hi></seg></tuv>'
        f'<tuv xml:lang="EN"><note>no</note><seg>{e}</seg></tuv></tu>'
        for e, f in pairs
    )
    project.write("memory.tmx", f'<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><header/><body>{units}</body></tmx>')
    for name in ("joined.txt", "memory.tmx"):
        assert project.json("phrases", "mine", name, "--pivot", "fr")["rows"] == [corpus | {"added": False}]
    assert "Its languages: en, fr" in project.refuses("phrases", "mine", "memory.tmx", "--pivot", "de")


@pytest.mark.parametrize(
    ("source", "pivot", "links", "message"),
    [
        ("a\nb\nc\n", "x\ny\n", None, "s.txt goes on at line 3, but p.txt has only 2 lines"),
        ("a\nb c\n", "x\ny\n", "0-0\n1-1\n", "line 2: the link 1-1 is out of range"),
        ("a\nb\n", "x\ny\n", "0-0\n0:0\n", 'line 2: "0:0" is not a link'),
        ("a\nb\n", "x\ny\n", "0-0\n", "ends before line 2"),
        ("a\n", "x\n", "0-0\n0-0\n", "goes on after line 1"),
        ("a ||| x\nb\n", None, None, "line 2: expected a sentence, |||"),
        ("a|DT b|NN\nc|DT d\n", "x\ny\n", None, 'Line 2: "d" has no tag'),
        ("\n", "\n", None, "no sentence pairs"),
    ],
)
def test_bad_parallel_text_is_refused_with_its_line_and_leaves_nothing(project, source, pivot, links, message):
    files = [project.write(name, text).name for name, text in (("s.txt", source), ("p.txt", pivot)) if text]
    options = ["--alignments", project.write("links", links)] if links else []
    assert message in project.refuses("phrases", "mine", *files, *options, "--pivot", "fr")
    assert not (project.folder / "parapivot.db").exists()


def test_xml_entities_are_refused(project):
    project.write("bomb.tmx", '<!DOCTYPE tmx [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><tmx>&b;</tmx>')
    assert "not TMX" in project.refuses("phrases", "mine", "bomb.tmx", "--pivot", "fr")


def test_a_killed_call_shows_nothing_and_the_next_one_counts_once(project):
    mine_linked(project, WORKED)
    count = 30_000
    project.write("big.txt", "".join(f"car e{n} a{n} b{n} ||| voiture f{n} c{n} d{n}\n" for n in range(count)))
    project.write("big.links", "0-0 1-1 2-2 3-3\n" * count)
    command = ["phrases", "mine", "big.txt", "--pivot", "fr", "--alignments", "big.links"]
    process = project.start(*command)
    wait_until(lambda: project.sql("SELECT max(corpus_id) FROM phrases") == [(2,)])
    process.kill()
    process.wait()
    counted = "SELECT sum(count) FROM phrase_pairs WHERE phrase = 'car'"
    assert project.sql(counted) == [(4,)]
    assert len(project.json("phrases", "list")["rows"]) == 1
    project(*command)
    assert project.sql(counted) == [(4 + count,)]
    assert project.sql("SELECT count(*) FROM parallel_sentences") == [(len(WORKED) + count,)]


def test_a_crawl_is_mined_without_its_test_utterances_and_again_in_its_own_place(either):
    either.serve("google")
    either.add_texts([*sentences(30), "send {name} my best wishes"])
    either.add_texts(["the secret test sentence"], "--split", "test", "--corpus", "texts", name="held.csv")
    either.crawl("google", "de", "--with-test")
    [first] = either.json("phrases", "mine", "--from-store")["rows"]
    assert (first["name"], first["sentence_pairs"]) == ("crawl:en-de", 62)
    phrases = " ".join(text for (text,) in either.sql("SELECT phrase FROM phrase_pairs"))
    assert "parcel" in phrases and "secret" not in phrases and "xyz" not in phrases
    either.add_texts(sentences(40))
    either.crawl("google", "de")
    either("phrases", "mine", "--from-store")
    assert [row["sentence_pairs"] for row in either.json("phrases", "list")["rows"]] == [82]


def test_any_language_can_be_the_source(project):
    project.write("zh.txt", "取消订单 ||| cancel order\n撤销订单 ||| cancel order\n订单 ||| order\n" * 30)
    project("phrases", "mine", "zh.txt", "--language", "zh", "--pivot", "en")
    assert probabilities(project, "取消订单") == {"撤销 订单": 0.5}
    assert "--language" in project.refuses("phrases", "lookup", "x", "--language", "de")
