"""Engines by name, from the built-in kinds and parapivot.toml."""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

from pydantic import ValidationError

from parapivot.basics.errors import InputError
from parapivot.crawler.engines.base import Engine, Pair, Settings
from parapivot.files.formats.decoding import read_text

DEFAULT_CONFIG = Path("parapivot.toml")
DEFAULT_ENGINE = "opus-mt"
KINDS = {
    "opus-mt": "local.opus_mt:OpusMt",
    "flan-t5": "local.flan_t5:FlanT5",
    "local": "local.named:NamedModel",
    "smollm": "local.chat:SmolLm",
    "smollm3": "local.chat:SmolLm3",
    "local-chat": "local.chat:ChatModel",
    "google": "hosted.google:Google",
    "microsoft": "hosted.microsoft:Microsoft",
    "yandex": "hosted.yandex:Yandex",
    "deepl": "hosted.deepl:DeepL",
    "libretranslate": "hosted.libretranslate:LibreTranslate",
    "apertium": "hosted.apertium:Apertium",
    "openai": "hosted.openai:OpenAiChat",
}


def default_chat_engine(language: str) -> str:
    return "smollm" if language == "en" else "smollm3"


class Registry:
    """Checks the whole config file at once, so that a misspelt limit is never silently ignored."""

    def __init__(self, config: Path | None = None) -> None:
        self.path = config or DEFAULT_CONFIG
        tables = self._read() if config or self.path.exists() else {}
        self._engines = {name: self._build(name, table) for name, table in tables.items()}
        # The engines, each with a pair, whose keys, languages and models have been seen to.
        self.connected: set[tuple[str, Pair]] = set()
        self.names = list(dict.fromkeys([*tables, *KINDS]))

    def __getitem__(self, name: str) -> Engine:
        if name not in self.names:
            raise InputError(
                f'There is no engine "{name}".{_suggestion(name, self.names)} '
                f"Choose from {', '.join(self.names)}, or add [engines.{name}] to {self.path}."
            )
        if name not in self._engines:
            self._engines[name] = self._build(name, {})
        return self._engines[name]

    def identity_of(self, name: str, pair: Pair | None) -> str:
        return self[name].identity(pair)

    def _read(self) -> dict[str, Any]:
        try:
            document = tomllib.loads(read_text(self.path))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{self.path} is not valid TOML: {error}") from None
        tables = document.pop("engines", {})
        if document:
            raise InputError(f'{self.path}: unknown key "{next(iter(document))}". Use [engines.NAME] tables.')
        if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
            raise InputError(f"{self.path}: each engine needs a table of its own, such as [engines.google].")
        return tables

    def _build(self, name: str, table: dict[str, Any]) -> Engine:
        where = f"{self.path}, [engines.{name}]"
        if not re.fullmatch(r"[\w.-]+", name):
            raise InputError(f"{where}: a name may hold only letters, digits, dots, hyphens and underscores.")
        kind = table.get("kind", name)
        if not isinstance(kind, str) or kind not in KINDS:
            raise InputError(f"{where}: set kind to one of {', '.join(KINDS)}.")
        engine_type: type[Engine] = resolve_name(f"parapivot.crawler.engines.{KINDS[kind]}")
        try:
            settings = engine_type.settings_type.model_validate(
                table | {"kind": kind}, context={"folder": self.path.parent}
            )
        except ValidationError as error:
            # The value is left out of the message, in case it is a key.
            problem = error.errors()[0]
            key = str(problem["loc"][0])
            if problem["type"] == "extra_forbidden":
                known = engine_type.settings_type.model_fields
                raise InputError(f'{where}: unknown key "{key}".{_suggestion(key, known)}') from None
            raise InputError(f"{where}: {key}: {problem['msg'].removeprefix('Value error, ')}.") from None
        return cast(Callable[[str, Settings], Engine], engine_type)(name, settings)


def _suggestion(given: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(given, list(known), n=1)
    return f' Did you mean "{close[0]}"?' if close else ""
