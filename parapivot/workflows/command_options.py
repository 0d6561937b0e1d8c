"""What each main command takes. The command line and the Python API are both made from these classes.

A field that is not keyword-only is one of the command's arguments.
"""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Literal

from parapivot.basics.about import About, Purpose
from parapivot.workflows.options import (
    Choosing,
    Confirming,
    Crawling,
    Encoded,
    Forcing,
    Importing,
    InCorpus,
    InLanguage,
    Judging,
    Learning,
    LogFiles,
    Names,
    Ordering,
    Pairing,
    Seeded,
    Selecting,
    Subset,
    WithGlossary,
    WithTest,
    WithValues,
    Writing,
)


@dataclass
class RunOptions(Seeded, Forcing, LogFiles, Importing, Judging, Choosing, Crawling):
    path: Annotated[Path, About("A file or folder of utterances.", "FILE")]
    _: KW_ONLY
    out: Annotated[
        Path | None,
        About(
            "The folder for the training file and the report. [default: parapivot-out/<corpus>]",
            "DIR",
            purpose=Purpose.WRITING,
        ),
    ] = None
    all_routes: Annotated[
        bool, About("Send every utterance along every route, even if it has enough.", purpose=Purpose.SOURCES)
    ] = False


@dataclass
class ImportOptions(WithGlossary, Importing):
    path: Annotated[Path | list[Path], About("The files or folders to read.", "FILE...")]


@dataclass
class ImportParaphrasesOptions(Encoded, InLanguage, InCorpus):
    path: Annotated[Path, About("A CSV, TSV, xlsx or JSON Lines file.", "FILE")]


@dataclass(kw_only=True)
class ForgetOptions(InCorpus, Pairing):
    pass


@dataclass(kw_only=True)
class PlanOptions(WithTest, ForgetOptions, Ordering):
    retry_failed: Annotated[bool, About("Try again the translations that failed.")] = False


@dataclass(kw_only=True)
class CrawlOptions(PlanOptions, Crawling):
    pass


@dataclass(kw_only=True)
class ParaphraseOptions(InLanguage, Judging, Choosing, Crawling):
    pass


@dataclass(kw_only=True)
class AugmentOptions(WithValues, ParaphraseOptions):
    pass


@dataclass(kw_only=True)
class RankOptions(Seeded, Selecting):
    by: Annotated[Literal["pivot", "engines", "route", "family", "source", "label"], About("What to compare.")] = (
        "pivot"
    )
    sort: Annotated[Literal["bleu", "quality"], About("Put the lowest BLEU first, or the highest quality.")] = "bleu"
    order: Annotated[int, About("The longest run of words that BLEU compares.", "N", 1, 20)] = 4
    meaning: Annotated[bool, About("Also score meaning, run the checks, and count and price the kept rows.")] = True


@dataclass
class ShowOptions(InCorpus, Judging, Choosing):
    utterance: Annotated[str | int, About("An utterance, a part of one, or its id.", "TEXT_OR_ID")]


@dataclass
class ExportOptions(Writing, Selecting):
    path: Annotated[Path, About("A file, whose extension gives the format, or a folder.", "FILE")]


@dataclass(kw_only=True)
class ReviewOptions(Forcing, Encoded, Seeded, Selecting):
    out: Annotated[Path | None, About("Write a sheet to fill in, as xlsx or CSV.", "FILE")] = None
    apply: Annotated[Path | None, About("Store the decisions in a sheet that was filled in.", "FILE")] = None
    save: Annotated[Path | None, About("Write every decision to a text file for your repository.", "FILE")] = None
    load: Annotated[Path | None, About("Store the decisions from a file that --save wrote.", "FILE")] = None
    sample: Annotated[int | None, About("Review a blind random sample of the export.", "N", 1, 5000)] = None


@dataclass(kw_only=True)
class ExperimentOptions(Seeded, Selecting, Learning):
    protocol: Annotated[
        Literal["standard", "paper"],
        About(
            "`paper` repeats the experiment of Konovalov and others, which trains on a tenth of the data and tests "
            "on the rest."
        ),
    ] = "standard"
    folds: Annotated[
        int | None, About("Cross-validate in this many folds, even if there is a test split.", "N", 2, 50)
    ] = None
    shots: Annotated[int | None, About("Train on N utterances per label.", "N", 1)] = None
    samples: Annotated[int, About("How many random samples to draw for --shots.", "N", 1, 100)] = 5
    weights: Annotated[
        bool | None, About("Weigh the rows as an export does. [default: if the file's format has weights]")
    ] = None
    checks: Annotated[bool, About("Use what an export would hold, not every paraphrase.")] = True
    extras: Annotated[
        bool,
        About(
            "Also compare recipes and measure learning curves. With --protocol paper, try sets of pivots and "
            "parapivot's own classifiers."
        ),
    ] = True
    svm_order: Annotated[
        int, About("With --protocol paper, the longest run of words that the classifier sees.", "N", 1, 4)
    ] = 1
    unscored_label: Annotated[Names, About("Train on these labels, but leave them out of the F1 score.", "LABELS")] = (
        None
    )
    threshold: Annotated[
        float | None,
        About(
            "Test models that give no label below this confidence. [default: each model's own, if some test "
            "utterances are out of scope]",
            "0..1",
            0,
            1,
        ),
    ] = None


@dataclass(kw_only=True)
class AdviseOptions(Seeded, InCorpus, Judging, Crawling):
    pilot: Annotated[int, About("How many utterances to try each route on.", "N", 5, 5000)] = 100
    by: Annotated[Literal["route", "pivot"], About("Choose single routes, or whole pivots.")] = "route"


@dataclass
class TrainOptions(Seeded, Judging, Subset, Learning):
    path: Annotated[Path, About("The file to save the model in.", "MODEL")]
    _: KW_ONLY
    threshold: Annotated[
        float | None,
        About("Give no label below this confidence. 0 always gives one. [default: chosen by validation]", "0..1", 0, 1),
    ] = None


@dataclass
class ReportOptions(Seeded, Forcing, Selecting):
    path: Annotated[Path, About("The page to write.", "FILE.html")]
    _: KW_ONLY
    plots: Annotated[Path | None, About("Also save each plot in this folder.", "DIR")] = None
    plot_format: Annotated[Literal["png", "svg", "pdf"], About("The file format for --plots.")] = "png"


@dataclass
class RemoveOptions(Confirming):
    corpus: Annotated[str, About("The corpus to delete.", "CORPUS")]


@dataclass
class DiscardOptions(Confirming):
    engine: Annotated[str, About("The engine whose translations to delete.", "ENGINE")]
