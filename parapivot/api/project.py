"""`Project`, which offers each main command as a method."""

from dataclasses import dataclass
from typing import Annotated, Self

from parapivot.analysis.audit.findings import Audit
from parapivot.analysis.choosing.exporting import ExportReport
from parapivot.analysis.experiments.results import Result
from parapivot.analysis.experiments.training import Training
from parapivot.api.calling import Location, ProgressDisplay, Workplace, method_taking, opened, store_location
from parapivot.api.frames import taking_frames
from parapivot.basics.about import About
from parapivot.basics.errors import InputError, UnfinishedCrawl
from parapivot.basics.records import Row
from parapivot.crawler.crawling import Plan, Summary
from parapivot.files.importing.files import ImportReport
from parapivot.files.importing.round_trips import RoundTripReport
from parapivot.review import commands as review_commands
from parapivot.store.analysis.decisions import Kind
from parapivot.store.discarding import Discard
from parapivot.store.removal import Removal
from parapivot.store.requests import Request
from parapivot.workflows import (
    advising,
    auditing,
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
from parapivot.workflows.audit_options import AuditOptions
from parapivot.workflows.command_options import (
    AdviseOptions,
    CrawlOptions,
    DiscardOptions,
    ExperimentOptions,
    ExportOptions,
    ForgetOptions,
    ImportOptions,
    ImportParaphrasesOptions,
    PlanOptions,
    RankOptions,
    RemoveOptions,
    ReportOptions,
    ReviewOptions,
    RunOptions,
    ShowOptions,
    TrainOptions,
)
from parapivot.workflows.options import InCorpus
from parapivot.workflows.reviewing import Reviewed


@dataclass
class _Query:
    query: Annotated[str, About("One SELECT statement.")]


@dataclass
class _OneDecision(InCorpus):
    utterance: Annotated[str, About("The original's text.")]
    paraphrase: Annotated[str, About("The text to decide about. Leave it empty to decide about the original.")]
    decision: Annotated[Kind, About("What to do with it.")]
    edited: Annotated[str, About("For an edit, the text to use in its place.")] = ""
    label: Annotated[str, About("For the decision `label`, the label to give.")] = ""


class Project(Workplace):
    """A store, with a method for each main command and that command's options as keywords.

    `db` is a SQLite file or a PostgreSQL URL, and `config` the engines' settings. `progress` is True for a bar, or a
    function of a job's name, how much of it is done, and how much there is. The store is open only during a call.
    A pandas DataFrame may stand for a file of utterances, of messages or of paraphrases.

    >>> with Project("parapivot.db") as project:
    ...     project.import_files("nlu.yml")
    ...     project.crawl(engine="flan-t5")
    ...     project.export("augmented.yml")
    """

    def __init__(
        self, db: Location | None = None, *, config: Location | None = None, progress: ProgressDisplay = False
    ) -> None:
        super().__init__(db=store_location(db), config=config, progress=progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    @taking_frames
    @method_taking(RunOptions)
    def run(self, options: RunOptions) -> running.Run:
        """Add rows to a file, test whether they help, and write a larger training file and a report.

        >>> project.run("intents.csv", engine="flan-t5", pivot="de,fr").report.verdict
        """
        with opened(self) as context:
            return running.run(context, options)

    @taking_frames
    @method_taking(AuditOptions)
    def audit(self, options: AuditOptions) -> Audit:
        """Find wrong, confused and thin labels, unmarked entities, and topics in logs that no label covers.

        >>> pandas.DataFrame(project.audit("intents.csv", unlabelled="messages.txt").rows)
        """
        with opened(self) as context:
            return auditing.audit(context, options)

    @taking_frames
    @method_taking(ImportOptions)
    def import_files(self, options: ImportOptions) -> ImportReport:
        """Add utterances from files or folders.

        >>> project.import_files("test.csv", corpus="bank", split="test").totals["added"]
        """
        with opened(self) as context:
            return importing.import_files(context, options)

    @taking_frames
    @method_taking(ImportParaphrasesOptions)
    def import_paraphrases(self, options: ImportParaphrasesOptions) -> RoundTripReport:
        """Add round trips made elsewhere.

        >>> project.import_paraphrases("round-trips.csv").added
        """
        with opened(self) as context:
            return importing.import_paraphrases(context, options)

    @method_taking(PlanOptions)
    def plan(self, options: PlanOptions) -> Plan:
        """Say what `crawl` would send and cost. Nothing is sent or stored.

        >>> project.plan(engine="google", pivot="de,zh").cost
        """
        with opened(self) as context:
            return crawling.plan(context, options)

    @method_taking(CrawlOptions)
    def crawl(self, options: CrawlOptions) -> Summary:
        """Translate what is missing, or raise `UnfinishedCrawl`. With no routes, go on with those asked for before.

        >>> project.crawl(engine="google", pivot=["de", "zh"], max_cost=5).done
        """
        with opened(self) as context:
            summary = crawling.crawl(context, options)
        if summary.unfinished:
            raise UnfinishedCrawl(summary.what_stopped_it)
        return summary

    @method_taking(ForgetOptions)
    def forget(self, options: ForgetOptions) -> list[Request]:
        """Stop asking for the matching routes. Their paraphrases stay.

        >>> project.forget(pivot="zh")
        """
        with opened(self) as context:
            return crawling.forget(context, options)

    @method_taking(InCorpus)
    def status(self, options: InCorpus) -> inspecting.Status:
        """Show the crawl's progress, its failures by cause, and what was spent.

        >>> project.status().spent
        """
        with opened(self) as context:
            return inspecting.status(context, options.corpus)

    @method_taking(_Query)
    def sql(self, options: _Query) -> list[Row]:
        """Run a read-only query.

        >>> pandas.DataFrame(project.sql("SELECT * FROM paraphrases"))
        """
        with opened(self) as context, inspecting.query(context, options.query) as (_, rows):
            return list(rows)

    @method_taking(RankOptions)
    def rank(self, options: RankOptions) -> ranking.Ranking:
        """Rank pivots by mean BLEU, beside the meaning that they keep.

        >>> pandas.DataFrame(project.rank(sort="quality").rows)
        """
        with opened(self) as context:
            return ranking.rank(context, options)

    @method_taking(ShowOptions)
    def show(self, options: ShowOptions) -> showing.Shown:
        """Find an utterance by its text, a part of that or its id, and give its candidates with their verdicts.

        >>> project.show("forgot my password").rows
        """
        with opened(self) as context:
            return showing.show(context, options)

    @method_taking(ExportOptions)
    def export(self, options: ExportOptions) -> ExportReport:
        """Write the originals and the best new rows, in the format that the extension names.

        >>> project.export("train.jsonl", per_utterance=2).kept
        """
        with opened(self) as context:
            return exporting.export(context, options)

    @method_taking(ReviewOptions)
    def review(self, options: ReviewOptions) -> Reviewed:
        """Write a sheet to fill in, or apply one; save the decisions to a file, or load them. The page is a command.

        >>> project.review(out="sample.xlsx", sample=100)
        """
        with opened(self) as context:
            if done := review_commands.with_files(context, options):
                return done
        raise InputError("Name a file with out=, apply=, save= or load=.")

    @method_taking(_OneDecision)
    def decide(self, options: _OneDecision) -> Reviewed:
        """Keep, reject, edit or relabel a text, call it out of scope, add one of your own, or undo any of those.

        >>> project.decide("I lost my card", "My card has gone missing", "own")
        """
        with opened(self) as context:
            return review_commands.decide(
                context,
                options.corpus,
                options.utterance,
                options.paraphrase,
                options.decision,
                options.edited,
                options.label,
            )

    @method_taking(ExperimentOptions)
    def experiment(self, options: ExperimentOptions) -> Result:
        """Test whether the added rows help a classifier.

        >>> project.experiment(features="words").verdict
        """
        with opened(self) as context:
            return experimenting.experiment(context, options)

    @method_taking(AdviseOptions)
    def advise(self, options: AdviseOptions) -> advising.Advice:
        """Crawl a small pilot, and recommend the few routes worth paying for.

        >>> project.advise(engine="google", pivot="de,fi,zh,hu", max_cost=1).rows
        """
        with opened(self) as context:
            return advising.advise(context, options)

    @method_taking(TrainOptions)
    def train(self, options: TrainOptions) -> Training:
        """Choose the best recipe by validation, with or without paraphrases, and save its classifier.

        >>> project.train("intents.model").model.predict(["where is my parcel"])
        """
        with opened(self) as context:
            return experimenting.train(context, options)

    @method_taking(ReportOptions)
    def report(self, options: ReportOptions) -> reporting.Reported:
        """Write one self-contained page of tables and plots.

        >>> project.report("report.html").verdict
        """
        with opened(self) as context:
            return reporting.report(context, options)

    @method_taking(RemoveOptions)
    def remove(self, options: RemoveOptions) -> Removal:
        """Delete a corpus for good. Without `yes`, it raises `ConsentNeeded`, which says what would go.

        >>> project.remove("customers", yes=True)
        """
        with opened(self) as context:
            return deleting.remove(context, options.corpus, options.yes)

    @method_taking(DiscardOptions)
    def discard(self, options: DiscardOptions) -> Discard:
        """Delete an engine's hops and their paraphrases, so that the next crawl makes them again.

        >>> project.discard("google", yes=True)
        """
        with opened(self) as context:
            return deleting.discard(context, options.engine, options.yes)
