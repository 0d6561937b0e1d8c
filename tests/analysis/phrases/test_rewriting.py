"""Phrases in context, their evaluation, and structural patterns."""

import csv

import pytest
from scipy.stats import spearmanr

from tests.parallel import WORKED, mine_linked, toy_corpus, write_arpa
from tests.project import EXAMPLE, NO_JUDGE, UNJUDGED

BANKS = [
    *[("the bank pays", "la banque paie")] * 6,
    *[("a lender", "un banque")] * 6,
    *[("the river bank", "le fleuve rive")] * 3,
    *[("a shore", "une rive")] * 3,
]
BY_PROBABILITY = ("--rank-by", "probability", "--no-meaning")


def rewrites(project, sentence, *options):
    rows = project.json("phrases", "rewrite", sentence, *options)["rows"]
    return [row["rewrite"] for row in rows]


def test_the_sense_comes_from_the_aligned_pivot_or_else_from_the_neighbours(project):
    mine_linked(project, BANKS)
    assert rewrites(project, "The river bank", *BY_PROBABILITY, "--no-sense") == ["The river lender", "The river shore"]
    assert rewrites(project, "The river bank", *BY_PROBABILITY) == ["The river shore"]
    assert rewrites(project, "My river bank!", *BY_PROBABILITY) == ["My river shore!", "My river lender!"]
    assert rewrites(project, "Bank staff", *BY_PROBABILITY) == ["Lender staff", "Shore staff"]


def test_a_language_model_reranks_over_the_whole_sentence(project):
    mine_linked(project, BANKS)
    words = dict.fromkeys(["sandy", "shore", "lender", "bank"], -4)
    arpa = write_arpa(project.folder / "tiny.arpa", words, {"sandy shore": -0.1})
    sentence = "We swam from the boat to the sandy bank"
    assert rewrites(project, sentence, *BY_PROBABILITY)[0].endswith("lender")
    for model in (arpa, "distilbert/distilgpt2"):
        assert rewrites(project, sentence, *BY_PROBABILITY, "--lm", model)[0].endswith("shore")
    assert "not a language model" in project.refuses("phrases", "rewrite", "bank", "--lm", "fr.txt")


def test_rewrites_leave_protected_values_and_negations_alone(project):
    mine_linked(project, [*WORKED, ("want", "veux"), ("refuse", "veux"), ("wish", "veux")])
    assert rewrites(project, "I want {car} at car@car.com") == ["I wish {car} at car@car.com"]


def test_stored_rewrites_are_a_route_like_any_other(either):
    words = [("want", "wish"), ("need", "require"), ("order", "purchase"), ("password", "passcode"), ("get", "obtain")]
    mine_linked(either, [(word, f"f{n}") for n, pair in enumerate(words) for word in pair])
    either("import", EXAMPLE)
    [done] = either.json("phrases", "rewrite")["rows"]
    assert done["route"] == "phrases:fr:phrases" and done["rewrites"] > 20
    before = either.sql("SELECT round_trip_id, paraphrase FROM paraphrases ORDER BY 1")
    either("phrases", "rewrite")
    assert either.sql("SELECT round_trip_id, paraphrase FROM paraphrases ORDER BY 1") == before
    assert [(row["pivot"], row["count"]) for row in either.json("rank")["rows"]] == [("fr", done["rewrites"])]
    assert either.json("export", "out.jsonl", "--engine", "phrases", *UNJUDGED)["kept"] > 10
    assert either.json("experiment", "--features", "words", "--no-extras", *UNJUDGED)["rows"]
    either("phrases", "rewrite", "--top", 1)
    assert either.sql("SELECT count(*) FROM paraphrases") == [(done["utterances"] - done["with_none"],)]


def test_phrases_mined_from_the_utterances_themselves_never_reach_a_test(project):
    texts = [f"please {verb} parcel number {n} today" for n in range(15) for verb in ("send", "ship")]
    project("import", project.write_csv("t.csv", [(text, text.split()[1]) for text in texts]))
    mine_linked(project, [(text, text.replace("ship", "send")) for text in texts])
    assert project.json("phrases", "rewrite")["rows"][0]["route"] == "own-phrases:fr:own-phrases"
    assert "would flatter" in project.refuses("experiment", "--features", "words", *UNJUDGED)
    assert "would flatter" in project.refuses("train", "t.model", "--features", "words", *NO_JUDGE)
    held_out = [(f"{verb} my box {n} to me", verb) for n in range(12) for verb in ("send", "ship")]
    project("import", project.write_csv("held.csv", held_out), "--split", "test", "--corpus", "t")
    project("experiment", "--features", "words", "--no-extras", *UNJUDGED)
    trained = project.json("train", "t.model", "--features", "words", *NO_JUDGE)
    assert trained["test"] and len(trained["rows"]) == 4 and "flatters" in trained["notes"][-1]
    mine_linked(project, [(text, text) for text, _ in held_out], "de")
    assert "de holds this corpus's test utterances" in project.refuses("phrases", "rewrite")


def read_sheet(project, name):
    return list(csv.DictReader(project.read(name).decode("utf-8-sig").splitlines()))


def test_a_blind_sheet_is_scored_per_condition(project):
    mine_linked(project, BANKS)
    project.write("contexts.txt", "One river bank here\nAnother river bank\nThe bank pays well\nNo such word\n")
    project("phrases", "evaluate", "sheet", "s.csv", "bank", "--contexts", "contexts.txt")
    rows = read_sheet(project, "s.csv")
    assert len(rows) == 5 and "sense" not in project.read("s.csv").decode()
    assert "exists" in project.refuses("phrases", "evaluate", "sheet", "s.csv", "bank")
    assert "Nothing has been judged" in project.refuses("phrases", "evaluate", "judged", "s.csv")
    answers = [
        (row["item"], "Y" if ("river" in row["original"]) == (row["paraphrase"] == "shore") else "no", grammar)
        for row in rows
        for grammar in ["n" if "Another" in row["original"] else "1"]
    ]
    project.write("filled.csv", "Item;Meaning;Grammar\n" + "".join(";".join(row) + "\n" for row in sorted(answers)))
    scores = project.json("phrases", "evaluate", "judged", "filled.csv", "--key", "s.key.json")["rows"]
    shares = {row["condition"]: (row["items"], row["accuracy"], row["meaning"]) for row in scores}
    assert (shares["fr"], shares["fr + word sense"]) == ((3, 1 / 3, 1 / 3), (3, 2 / 3, 1))
    project.write_csv("s.csv", [(answers[0][0], "y", "")], ("item", "meaning", "grammar"))
    assert 'row 2: grammar is ""' in project.refuses("phrases", "evaluate", "judged", "s.csv")


def test_ratings_give_spearmans_correlation_over_the_covered_pairs(project):
    mine_linked(project, WORKED)
    rated = [("car", "auto", 5), ("car", "vehicle", 3), ("car", "carriage", 4), ("auto", "car", 4.5), ("car", "pig", 1)]
    project.write_csv("named.csv", rated, ("Phrase", "Paraphrase", "Rating"))
    project.write("ppdb.tsv", "".join(f"{rating}\t[NN]\t{a}\t{b}\t1,2\n" for a, b, rating in rated))
    for name in ("named.csv", "ppdb.tsv"):
        row = project.json("phrases", "evaluate", "ratings", name)["rows"][1]
        assert (row["figure"], row["pairs"]) == ("probability", 4)
        assert row["spearman"] == pytest.approx(spearmanr([1 / 4, 3 / 16, 1 / 8, 1 / 2], [5, 3, 4, 4.5])[0])


def test_the_alignment_error_rate_counts_sure_and_possible_links(project):
    project.write("text", "a b c ||| x y z\nd ||| w\n")
    project.write("found", "0-0 1-2 2-0\n0-0\n")
    for gold in ("1-1 2-2 2p3\n1-1\n", "0-0 1-1 1?2\n0-0\n", "1 1 1\n1 2 2 S\n1 2 3 P\n2 1 1\n"):
        command = ["phrases", "evaluate", "links", project.write("gold", gold), "text", "--alignments", "found"]
        [row] = project.json(*command)["rows"]
        assert (row["error_rate"], row["precision"], row["recall"]) == pytest.approx((1 - 5 / 7, 3 / 4, 2 / 3))


def test_our_own_links_are_measured_both_ways(project):
    project.write("text", "".join(f"{e[:-1]} ||| {f[:-1]}\n" for e, f in toy_corpus()))
    project.write("gold", "0p0 0p1 1p0 1p1 2-2 3-3 4-4\n" * 400)
    rows = project.json("phrases", "evaluate", "links", "gold", "text")["rows"]
    assert [row["links"] for row in rows] == ["intersection", "grow-diag-final-and"]
    assert all(row["error_rate"] < 0.1 for row in rows)


def test_patterns_are_learnt_from_tagged_text_or_through_spacy(project):
    import spacy

    tagged = [*["we|PRP thank|VB"] * 2, "thanks|NNS given|VBN", "our|PRP$ thanks|NNS", "we|PRP thank|NN"]
    mine_linked(project, [(text, "nous remercions") for text in tagged])
    rows = project.json("phrases", "patterns", "PRP VB")["rows"]
    assert {row["paraphrase"]: (row["probability"], *row["examples"]) for row in rows} == {
        "NNS VBN": (0.2, "we thank → thanks given"),
        "PRP$ NNS": (0.2, "we thank → our thanks"),
    }
    pipeline = spacy.blank("en")
    ruler = pipeline.add_pipe("attribute_ruler")
    for word, tag in {"we": "A", "thank": "B", "thanks": "C", "our": "A", "given": "D"}.items():
        ruler.add([[{"ORTH": word}]], {"TAG": tag})
    pipeline.to_disk("tagger")
    rows = project.json("phrases", "patterns", "a b", "--tagger", "tagger")["rows"]
    assert sorted(row["paraphrase"] for row in rows) == ["A C", "C D"]
    assert "spacy download" in project.refuses("phrases", "patterns", "--tagger", "no_such_pipeline")
