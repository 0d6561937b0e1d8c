"""`Project`."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Field

from parapivot.analysis.choosing import DEFAULT_PER_UTTERANCE, Keep
from parapivot.analysis.experiments.results import Result
from parapivot.analysis.experiments.training import Training
from parapivot.analysis.exporting import ExportReport
from parapivot.analysis.ranking import Grouping
from parapivot.analysis.store.decisions import Kind
from parapivot.api.calling import Candidates, Count, Dollars, Place, Positive, Progress, opened, public, store_location
from parapivot.crawler.crawling import Plan, Summary
from parapivot.crawler.errors import InputError, UnfinishedCrawl
from parapivot.crawler.importing.files import ImportReport
from parapivot.crawler.importing.round_trips import RoundTripReport
from parapivot.crawler.records import Role, Row, Split
from parapivot.crawler.store.discarding import Discard
from parapivot.crawler.store.removal import Removal
from parapivot.crawler.store.requests import Request
from parapivot.review import commands as review_commands
from parapivot.workflows import (
    advising,
    crawling,
    deleting,
    experimenting,
    exporting,
    importing,
    inspecting,
    ranking,
    reporting,
    running,
    showing,
)
from parapivot.workflows.context import Context
from parapivot.workflows.options import (
    Checking,
    Choosing,
    Crawling,
    FeatureName,
    Importing,
    Judging,
    Learning,
    LogFiles,
    Names,
    Reviewing,
    Subset,
    Testing,
    Writing,
)
from parapivot.workflows.reviewing import Reviewed

Group = TypeVar("Group")


def _take(group: type[Group], arguments: dict[str, Any]) -> Group:
    """The group of options that a method's arguments fill."""
    return group(**{name: value for name, value in arguments.items() if name in group.__dataclass_fields__})  # type: ignore[attr-defined]


class Project:
    """A store, with a method for each main command and that command's options as keywords.

    `db` is a SQLite file or a PostgreSQL URL, and `config` the engines' settings. `progress` is True for a bar, or a
    function of a job's name, how much of it is done, and how much there is. The store is open only during a call.

    >>> with Project("parapivot.db") as project:
    ...     project.import_files("nlu.yml")
    ...     project.crawl(engine="flan-t5")
    ...     project.export("augmented.yml")
    """

    def __init__(self, db: Place | None = None, *, config: Place | None = None, progress: Progress = False) -> None:
        self.db, self.config, self.progress = store_location(db), config, progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def _opened(self) -> AbstractContextManager[Context]:
        return opened(self.db, self.config, self.progress)

    @public
    def run(
        self,
        path: Path,
        *,
        engine: Names = None,
        pivot: Names = None,
        route: Names = None,
        same_engine: bool = False,
        candidates: Candidates | None = None,
        max_cost: Dollars | None = None,
        out: Path | None = None,
        unlabelled: Path | list[Path] | None = None,
        logs_column: str | None = None,
        per_utterance: Count = DEFAULT_PER_UTTERANCE,
        balance: bool = False,
        keep: Keep = "faithful",
        reviewed: bool = False,
        embedding_model: str | None = None,
        glossary: Path | None = None,
        judge: bool = True,
        corpus: str | None = None,
        language: str | None = None,
        text_column: str | None = None,
        label_column: str | None = None,
        group_column: str | None = None,
        label_separator: str | None = None,
        speaker_column: str | None = None,
        speaker: str | None = None,
        header: bool | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        split: Role | None = None,
        validation: Split | None = None,
        entities: bool | None = None,
        replace: bool = False,
        all_routes: bool = False,
        force: bool = False,
        seed: Count = 0,
    ) -> running.Run:
        """Paraphrase a file, test whether that helps, and write a larger training file and a report.

        >>> project.run("intents.csv", engine="flan-t5", pivot="de,fr").report.verdict
        """
        given = locals()
        groups = _take(Importing, given), _take(Crawling, given), _take(Judging, given), _take(Choosing, given)
        with self._opened() as context:
            return running.run(context, path, out, _take(LogFiles, given), *groups, all_routes, force, seed)

    @public
    def import_files(
        self,
        path: Path | list[Path],
        /,
        *more: Path,
        corpus: str | None = None,
        language: str | None = None,
        text_column: str | None = None,
        label_column: str | None = None,
        group_column: str | None = None,
        label_separator: str | None = None,
        speaker_column: str | None = None,
        speaker: str | None = None,
        header: bool | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        split: Role | None = None,
        validation: Split | None = None,
        entities: bool | None = None,
        replace: bool = False,
        glossary: Path | None = None,
    ) -> ImportReport:
        """Add utterances from files or folders.

        >>> project.import_files("test.csv", corpus="bank", split="test").totals["added"]
        """
        how = _take(Importing, locals())
        with self._opened() as context:
            return importing.import_files(
                context, [*(path if isinstance(path, list) else [path]), *more], how, glossary
            )

    @public
    def import_paraphrases(
        self, path: Path, *, corpus: str | None = None, language: str | None = None, encoding: str | None = None
    ) -> RoundTripReport:
        """Add round trips made elsewhere.

        >>> project.import_paraphrases("round-trips.csv").added
        """
        with self._opened() as context:
            return importing.import_paraphrases(context, path, corpus, language, encoding)

    @public
    def plan(
        self,
        *,
        engine: Names = None,
        pivot: Names = None,
        route: Names = None,
        same_engine: bool = False,
        candidates: Candidates | None = None,
        with_test: bool = False,
        retry_failed: bool = False,
        corpus: str | None = None,
    ) -> Plan:
        """What `crawl` would send and cost. Nothing is sent or stored.

        >>> project.plan(engine="google", pivot="de,zh").cost
        """
        how = _take(Crawling, locals())
        with self._opened() as context:
            return crawling.plan(context, how, corpus, with_test, retry_failed)

    @public
    def crawl(
        self,
        *,
        engine: Names = None,
        pivot: Names = None,
        route: Names = None,
        same_engine: bool = False,
        candidates: Candidates | None = None,
        max_cost: Dollars | None = None,
        with_test: bool = False,
        retry_failed: bool = False,
        corpus: str | None = None,
    ) -> Summary:
        """Translate what is missing, or raise `UnfinishedCrawl`. With no routes, go on with those asked for before.

        >>> project.crawl(engine="google", pivot=["de", "zh"], max_cost=5).done
        """
        how = _take(Crawling, locals())
        with self._opened() as context:
            summary = crawling.crawl(context, how, corpus, with_test, retry_failed)
        if summary.unfinished:
            raise UnfinishedCrawl(summary.what_stopped_it)
        return summary

    @public
    def forget(
        self,
        *,
        engine: Names = None,
        pivot: Names = None,
        route: Names = None,
        same_engine: bool = False,
        corpus: str | None = None,
    ) -> list[Request]:
        """Stop asking for the matching routes. Their paraphrases stay.

        >>> project.forget(pivot="zh")
        """
        how = _take(Crawling, locals())
        with self._opened() as context:
            return crawling.forget(context, how, corpus)

    @public
    def status(self, *, corpus: str | None = None) -> inspecting.Status:
        """Progress, failures by cause, and spend.

        >>> project.status().spent
        """
        with self._opened() as context:
            return inspecting.status(context, corpus)

    @public
    def sql(self, query: str) -> list[Row]:
        """Run a read-only query.

        >>> pandas.DataFrame(project.sql("SELECT * FROM paraphrases"))
        """
        with self._opened() as context, inspecting.query(context, query) as (_, rows):
            return list(rows)

    @public
    def rank(
        self,
        *,
        by: Grouping = "pivot",
        sort: Literal["bleu", "quality"] = "bleu",
        order: Annotated[int, Field(ge=1, le=20)] = 4,
        meaning: bool = True,
        engine: Names = None,
        pivot: Names = None,
        route: Names = None,
        corpus: str | None = None,
        embedding_model: str | None = None,
        glossary: Path | None = None,
        seed: Count = 0,
    ) -> ranking.Ranking:
        """Rank pivots by mean BLEU, beside the meaning that they keep.

        >>> pandas.DataFrame(project.rank(sort="quality").rows)
        """
        subset, checking = _take(Subset, locals()), _take(Checking, locals())
        with self._opened() as context:
            return ranking.rank(context, subset, checking if meaning else None, by, sort, order, seed)

    @public
    def show(
        self,
        utterance: str | int,
        *,
        corpus: str | None = None,
        per_utterance: Count = DEFAULT_PER_UTTERANCE,
        balance: bool = False,
        keep: Keep = "faithful",
        reviewed: bool = False,
        embedding_model: str | None = None,
        glossary: Path | None = None,
        judge: bool = True,
    ) -> showing.Shown:
        """The paraphrases of an utterance, found by its text, a part of that or its id, with their verdicts.

        >>> project.show("forgot my password").rows
        """
        judging, choosing = _take(Judging, locals()), _take(Choosing, locals())
        with self._opened() as context:
            return showing.show(context, str(utterance), corpus, judging, choosing)

    @public
    def export(
        self,
        path: Path,
        *,
        per_utterance: Count = DEFAULT_PER_UTTERANCE,
        balance: bool = False,
        keep: Keep = "faithful",
        reviewed: bool = False,
        with_test: bool = False,
        flat: bool = False,
        force: bool = False,
        engine: Names = None,
        pivot: Names = None,
        route: Names = None,
        corpus: str | None = None,
        embedding_model: str | None = None,
        glossary: Path | None = None,
        judge: bool = True,
    ) -> ExportReport:
        """Write the originals and their best paraphrases, in the format that the extension names.

        >>> project.export("train.jsonl", per_utterance=2).kept
        """
        given = locals()
        groups = _take(Subset, given), _take(Judging, given), _take(Choosing, given)
        with self._opened() as context:
            return exporting.export(context, path, *groups, Writing(with_test=with_test, flat=flat, force=force))

    @public
    def review(
        self,
        *,
        out: Path | None = None,
        apply: Path | None = None,
        save: Path | None = None,
        load: Path | None = None,
        sample: Positive | None = None,
        seed: Count = 0,
        encoding: str | None = None,
        force: bool = False,
        per_utterance: Count = DEFAULT_PER_UTTERANCE,
        balance: bool = False,
        keep: Keep = "faithful",
        engine: Names = None,
        pivot: Names = None,
        route: Names = None,
        corpus: str | None = None,
        embedding_model: str | None = None,
        glossary: Path | None = None,
        judge: bool = True,
    ) -> Reviewed:
        """Write a sheet to fill in, or apply one; save the decisions to a file, or load them. The page is a command.

        >>> project.review(out="sample.xlsx", sample=100)
        """
        given = locals()
        groups = _take(Reviewing, given), _take(Subset, given), _take(Judging, given), _take(Choosing, given)
        with self._opened() as context:
            if done := review_commands.with_files(context, *groups):
                return done
        raise InputError("Name a file with out=, apply=, save= or load=.")

    @public
    def decide(
        self, utterance: str, paraphrase: str, decision: Kind, edited: str = "", *, corpus: str | None = None
    ) -> Reviewed:
        """Keep, reject or edit a paraphrase, add one of your own, or undo any of those.

        >>> project.decide("I lost my card", "My card has gone missing", "own")
        """
        with self._opened() as context:
            return review_commands.decide(context, corpus, utterance, paraphrase, decision, edited)

    @public
    def experiment(
        self,
        *,
        protocol: Literal["standard", "paper"] = "standard",
        folds: Annotated[int, Field(ge=2, le=50)] | None = None,
        shots: Positive | None = None,
        samples: Annotated[int, Field(ge=1, le=100)] = 5,
        weights: bool | None = None,
        checks: bool = True,
        extras: bool = True,
        svm_order: Annotated[int, Field(ge=1, le=4)] = 1,
        unscored_label: Names = None,
        features: FeatureName | None = None,
        exclude_label: Names = None,
        single_label: bool = False,
        ignore_list: Path | None = None,
        per_utterance: Count = DEFAULT_PER_UTTERANCE,
        balance: bool = False,
        keep: Keep = "faithful",
        reviewed: bool = False,
        engine: Names = None,
        pivot: Names = None,
        route: Names = None,
        corpus: str | None = None,
        embedding_model: str | None = None,
        glossary: Path | None = None,
        judge: bool = True,
        seed: Count = 0,
    ) -> Result:
        """Test whether the paraphrases help a classifier.

        >>> project.experiment(features="words").verdict
        """
        given = locals()
        groups = _take(Subset, given), _take(Judging, given), _take(Choosing, given), _take(Learning, given)
        with self._opened() as context:
            return experimenting.experiment(context, *groups, _take(Testing, given), seed)

    @public
    def advise(
        self,
        *,
        engine: Names = None,
        pivot: Names = None,
        route: Names = None,
        same_engine: bool = False,
        candidates: Candidates | None = None,
        max_cost: Dollars | None = None,
        pilot: Annotated[int, Field(ge=5, le=5000)] = 100,
        by: Literal["route", "pivot"] = "route",
        corpus: str | None = None,
        embedding_model: str | None = None,
        glossary: Path | None = None,
        judge: bool = True,
        seed: Count = 0,
    ) -> advising.Advice:
        """Crawl a small pilot, and recommend the few routes worth paying for.

        >>> project.advise(engine="google", pivot="de,fi,zh,hu", max_cost=1).rows
        """
        how, judging = _take(Crawling, locals()), _take(Judging, locals())
        with self._opened() as context:
            return advising.advise(context, corpus, how, judging, pilot, by, seed)

    @public
    def train(
        self,
        path: Path,
        *,
        features: FeatureName | None = None,
        exclude_label: Names = None,
        single_label: bool = False,
        ignore_list: Path | None = None,
        engine: Names = None,
        pivot: Names = None,
        route: Names = None,
        corpus: str | None = None,
        embedding_model: str | None = None,
        glossary: Path | None = None,
        judge: bool = True,
        seed: Count = 0,
    ) -> Training:
        """Choose the best recipe by validation, with or without paraphrases, and save its classifier.

        >>> project.train("intents.model").model.predict(["where is my parcel"])
        """
        given = locals()
        groups = _take(Subset, given), _take(Judging, given), _take(Learning, given)
        with self._opened() as context:
            return experimenting.train(context, path, *groups, seed)

    @public
    def report(
        self,
        path: Path,
        *,
        plots: Path | None = None,
        plot_format: Literal["png", "svg", "pdf"] = "png",
        force: bool = False,
        per_utterance: Count = DEFAULT_PER_UTTERANCE,
        balance: bool = False,
        keep: Keep = "faithful",
        reviewed: bool = False,
        engine: Names = None,
        pivot: Names = None,
        route: Names = None,
        corpus: str | None = None,
        embedding_model: str | None = None,
        glossary: Path | None = None,
        judge: bool = True,
        seed: Count = 0,
    ) -> reporting.Reported:
        """Write one self-contained page of tables and plots.

        >>> project.report("report.html").verdict
        """
        given = locals()
        groups = _take(Subset, given), _take(Judging, given), _take(Choosing, given)
        with self._opened() as context:
            return reporting.report(context, path, *groups, plots, plot_format, force, seed)

    @public
    def remove(self, corpus: str, *, yes: bool = False) -> Removal:
        """Delete a corpus for good. Without `yes`, it raises `ConsentNeeded`, which says what would go.

        >>> project.remove("customers", yes=True)
        """
        with self._opened() as context:
            return deleting.remove(context, corpus, yes)

    @public
    def discard(self, engine: str, *, yes: bool = False) -> Discard:
        """Delete an engine's hops and their paraphrases, so that the next crawl makes them again.

        >>> project.discard("google", yes=True)
        """
        with self._opened() as context:
            return deleting.discard(context, engine, yes)
