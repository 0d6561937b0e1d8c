"""How each model family is told its languages, and how texts become its tokens."""

import json
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from parapivot.crawler.engines.base import Pair
from parapivot.text.languages import english_name, plain_code

_LANGUAGE_TOKEN = {
    "marian": re.compile(r">>(\w+)<<"),
    "m2m100": re.compile(r"__(\w+)__"),
    "mbart": re.compile(r"([a-z]{2})_[A-Z]{2}"),
    "nllb": re.compile(r"([a-z]{3}_[A-Z][a-z]{3})"),
}
# Where a vocabulary has several tokens for one language, the standard written form.
_PREFERRED = {">>por<<", ">>ara<<", ">>cmn_Hans<<", ">>cmn_Hant<<", "arb_Arab"}


class Tokens:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        facts = json.loads((folder / "parapivot.json").read_bytes())
        self._family: str = facts["family"]
        self._declared = [plain_code(facts[key] or "?") for key in ("source_language", "target_language")]

    @cached_property
    def _language_tokens(self) -> dict[str, str]:
        pattern = _LANGUAGE_TOKEN[self._family]
        vocabulary = json.loads(min(self._folder.glob("s*_vocabulary.json")).read_bytes())
        tagged = [match for token in vocabulary if (match := pattern.fullmatch(token))]
        tagged.sort(key=lambda match: (match[0] not in _PREFERRED, len(match[0]), match[0]))
        return {code: match[0] for match in reversed(tagged) if (code := plain_code(match[1]))}

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # A user's literal "</s>" is text, not the end of the input.
        tokenizer.encode_special_tokens = True
        return tokenizer

    @cached_property
    def _pieces(self) -> Callable[[str], list[str]]:
        if (self._folder / "tokenizer.json").exists():
            return lambda text: list(self._tokenizer.encode(text, add_special_tokens=False).tokens)
        from sentencepiece import SentencePieceProcessor

        processor = SentencePieceProcessor(model_proto=(self._folder / "pieces.model").read_bytes())
        return lambda text: list(processor.encode(text, out_type=str))

    def supports(self, pair: Pair) -> bool:
        if self._family in ("t5", "bilingual"):
            return True
        if self._family != "marian":
            return all(language in self._language_tokens for language in pair)
        source, target = (code if code and not _is_group(code) else None for code in self._declared)
        if self._language_tokens:
            return source in (None, pair[0]) and pair[1] in self._language_tokens
        return source in (None, pair[0]) and target in (None, pair[1])

    def encode(self, text: str, pair: Pair) -> list[str]:
        if self._family == "bilingual":
            return list(self._tokenizer.encode(text).tokens)
        return [*self.source_prefix(pair), *self._pieces(text), "</s>"]

    def trial(self) -> list[str]:
        """An input for any model, whatever its languages."""
        return [*self._pieces("Hello."), "</s>"]

    def source_prefix(self, pair: Pair) -> list[str]:
        if self._family == "t5":
            return self._pieces(f"translate {english_name(pair[0])} to {english_name(pair[1])}:")
        if self._family == "marian":
            return [self._language_tokens[pair[1]]] if self._language_tokens else []
        return [] if self._family == "bilingual" else [self._language_tokens[pair[0]]]

    def target_prefix(self, pair: Pair) -> list[str]:
        return [self._language_tokens[pair[1]]] if self._family in ("m2m100", "mbart", "nllb") else []

    def decode(self, tokens: list[str]) -> str:
        if self._family == "bilingual":
            ids = (self._tokenizer.token_to_id(token) for token in tokens)
            return str(self._tokenizer.decode([each for each in ids if each is not None])).strip()
        return "".join(tokens).replace("▁", " ").strip()


def _is_group(code: str) -> bool:
    """Multilingual Marian models declare a family, such as `roa`, which has no two-letter code."""
    return len(code) == 3
