"""What `audit` takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from parapivot.basics.about import About
from parapivot.workflows.options import EmbeddingModel, Importing, LogFiles


@dataclass(kw_only=True)
class _AuditKeywords(LogFiles, Importing):
    embedding_model: EmbeddingModel = None


@dataclass
class AuditOptions(_AuditKeywords):
    path: Annotated[Path | None, About("A file or folder of utterances. [default: the stored corpus]", "[FILE]")] = None
