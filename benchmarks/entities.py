"""How many of the Rasa file's annotated examples keep a changed paraphrase, over four flan-t5 pivots."""

from benchmarks.support import FOUR_PIVOTS, data_folder, parapivot, work_folder
from parapivot.analysis.choosing.checked import check
from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.corpora import choose_corpus
from parapivot.store.database import Store
from parapivot.text.protection import protect
from parapivot.text.wording import plain_form


def main():
    db = work_folder() / "rasa.db"
    parapivot("import", data_folder() / "rasa/financial-demo/nlu.yml", "--db", db)
    parapivot("crawl", "--engine", "flan-t5", "--pivot", FOUR_PIVOTS, "--db", db)
    with Store(db) as store:
        with store.reading() as connection:
            data = load_dataset(store, choose_corpus(connection, None))
        checked = check(data)
        changed, passing = set(), set()
        for position, text, reason in zip(data.utterance.tolist(), data.paraphrases, checked.reasons, strict=True):
            source = data.utterances[position]
            if plain_form(text) != plain_form(source.text) and find_entities(source, text):
                changed.add(position)
            if reason is None:
                passing.add(position)
    annotated = [position for position, each in enumerate(data.utterances) if each.entities]
    groups = {
        "all annotated": annotated,
        "even half (used to choose the stand-ins)": annotated[::2],
        "odd half": annotated[1::2],
        "with words outside their entities": [each for each in annotated if protect(data.utterances[each]).stand_ins],
    }
    for name, positions in groups.items():
        shares = [len(found.intersection(positions)) / len(positions) for found in (changed, passing)]
        print(
            f"{name}: {len(positions)}; changed with entities {shares[0]:.1%}, passing the pair checks {shares[1]:.1%}"
        )


if __name__ == "__main__":
    main()
