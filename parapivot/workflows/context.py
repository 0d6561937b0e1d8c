"""What every workflow works with: a store, engine settings, and two ways to reach its caller."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from parapivot.basics.errors import ConsentNeeded, ParapivotError
from parapivot.basics.records import OnProgress
from parapivot.store.corpora import Corpus, choose_corpus
from parapivot.store.database import Store

if TYPE_CHECKING:
    from parapivot.analysis.judging.signals import Signals
    from parapivot.crawler.engines.registry import Registry

log = logging.getLogger("parapivot")


@dataclass(frozen=True)
class Context:
    store: Store
    config: Path | None = None
    progress: OnProgress = lambda *_: None
    # Takes a question and gives the answer. None where nobody can be asked.
    ask: Callable[[str], bool] | None = None

    _warnings: set[str] = field(default_factory=set)

    def warn_once(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            log.warning(message)

    @cached_property
    def signals(self) -> "Signals":
        from parapivot.analysis.judging.signals import Signals

        return Signals()

    @cached_property
    def registry(self) -> "Registry":
        from parapivot.crawler.engines.registry import Registry

        return Registry(self.config)

    def corpus(self, name: str | None) -> Corpus:
        with self.store.open().reading() as connection:
            return choose_corpus(connection, name)

    def require_consent(self, question: str, if_nobody_to_ask: str) -> None:
        if self.ask is None:
            raise ConsentNeeded(if_nobody_to_ask)
        if not self.ask(question):
            raise ParapivotError("Nothing was done.")
