"""Which corpus files go to, and which of its files each of them is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import Reading
from parapivot.files.formats.registry import base_name
from parapivot.store.corpora import UNLISTED, Corpus, SourceFile, list_corpora, list_files
from parapivot.store.database import Store
from parapivot.store.utterances import texts_in_file
from parapivot.text.languages import parse_language


@dataclass(frozen=True)
class Destination:
    """The corpus that files will go to, with id 0 if it is new, and the files that it has now."""

    corpus: Corpus
    files: dict[Path, SourceFile]
    # The corpus only shares a name with the first path, so it takes no file that it does not have already.
    is_guess: bool = False

    def refusal(self, path: Path) -> InputError:
        name = self.corpus.name
        return InputError(
            f'{path} is not the file that the corpus "{name}" came from. Use --corpus NEW_NAME to keep '
            f"it apart, or --corpus {name} to add it there; with --replace too, it takes the others' place."
        )


def known_corpora(store: Store) -> list[Destination]:
    if not store.exists():
        return []
    with store.open().reading() as connection:
        return [
            Destination(corpus, {file.path: file for file in list_files(connection, corpus)})
            for corpus in list_corpora(connection)
        ]


def find_destination(store: Store, paths: Sequence[Path], name: str | None, language: str | None) -> Destination:
    corpora, is_guess = {each.corpus.name: each for each in known_corpora(store)}, False
    if name is None:
        first = paths[0].resolve()
        holding = [name for name, each in corpora.items() if any(path.is_relative_to(first) for path in each.files)]
        name = holding[0] if len(holding) == 1 and not first.is_dir() else base_name(paths[0])
        is_guess = name not in holding and (len(holding) > 1 or name in corpora)
    if not name.strip() or not name.isprintable() or name.startswith(UNLISTED) or set(name) & set("/\\"):
        raise InputError("A corpus needs a name that could be a folder's. Give one with --corpus.")
    code = parse_language(language) if language else None
    found = corpora.get(name, Destination(Corpus(0, name, code or "en"), {}))
    if code not in (None, found.corpus.language):
        raise InputError(f"The corpus {name} is in {found.corpus.language}, not {code}. Use another --corpus.")
    return Destination(found.corpus, found.files, is_guess)


def has_become(store: Store, file: SourceFile, reading: Reading) -> bool:
    """Whether a stored file is this one, by its texts: the same ones, or under the same name some more as well."""
    with store.reading() as connection:
        before = texts_in_file(connection, file.id)
    now = Counter(each.text for each in reading.utterances)
    return bool(before) and (before == now or (file.path.name == reading.path.name and before <= now))
