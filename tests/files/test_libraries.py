"""Each format's own library reads what we write. The examples are model-written."""

import json

import pyarrow.parquet

from tests.files.samples import NEW, OLD, augmented, example, write_any


def test_the_formats_own_libraries_load_our_exports(project, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_CACHE", str(project.folder / "cache"))
    import datasets
    import fasttext
    import spacy
    from spacy.training import offsets_to_biluo_tags
    from spacy.training.converters import conll_ner_to_docs

    def export(name):
        return augmented(project, write_any(project, name, [example(OLD)]), "--replace")

    for line in export("spacy.jsonl").read_text().splitlines():
        record = json.loads(line)
        assert offsets_to_biluo_tags(spacy.blank("en")(record["text"]), record["entities"])[-1] == "U-city"
    [document] = conll_ner_to_docs(export("tokens.txt").read_text(), no_print=True)
    assert [each.text for each in document.ents] == ["Porto", "Porto"]
    assert datasets.Dataset.from_json(str(export("numbers.jsonl")))[1] == {
        "sentence": NEW,
        "label": 3,
        "meta": {"checked": True},
    }
    second = datasets.Dataset.from_parquet(str(export("data.parquet")))[1]
    assert (second["id"], second["label"], second["entities"]) == (None, 7, [{"start": 25, "end": 30, "label": "city"}])
    # With fewer threads, fastText leaves part of its weights unset. With no rate of learning, it only reads the file.
    model = fasttext.train_supervised(str(export("fasttext.txt")), dim=10, thread=10, lr=0, verbose=0)
    assert sorted(model.labels) == ["__label__book", "__label__hotel"] and "please" in model.words


def test_hugging_faces_numbered_tags_come_back_as_numbers(project):
    import datasets

    names = datasets.Sequence(datasets.ClassLabel(names=["O", "B-city"]))
    features = datasets.Features(tokens=datasets.Sequence(datasets.Value("string")), ner_tags=names)
    datasets.Dataset.from_dict({"tokens": [OLD.split()], "ner_tags": [[0, 0, 0, 0, 1]]}, features).to_parquet(
        "a.parquet"
    )
    second = pyarrow.parquet.read_table(augmented(project, "a.parquet")).to_pylist()[1]
    assert (second["tokens"], second["ner_tags"]) == (NEW.split(), [0] * 6 + [1])
