"""Estimating an n-gram language model with IRSTLM."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from parapivot.analysis.smt.tables import escape
from parapivot.basics.errors import InputError, ParapivotError
from parapivot.files.formats.replacing import replacing

# Kneser-Ney needs n-grams seen one to four times, which a very small text lacks.
_SMOOTHINGS = ("ikn", "wb")


def find_irstlm() -> list[str]:
    if shutil.which("irstlm"):
        return ["irstlm", "tlm"]
    if shutil.which("tlm"):
        return ["tlm"]
    raise InputError("Estimating a language model needs IRSTLM (on Debian: apt install irstlm). Or give one with --lm.")


def estimate_model(sentences: Iterable[str], path: Path, order: int) -> int:
    """From tokenised sentences, in lower case. Returns how many there were."""
    command, count = find_irstlm(), 0
    with tempfile.TemporaryDirectory(prefix="parapivot-") as folder:
        with Path(folder, "text").open("w", encoding="utf-8", newline="\n") as text:
            for sentence in filter(None, sentences):
                text.write(f"<s> {escape(sentence.lower())} </s>\n")
                count += 1
        if not count:
            raise InputError("There is no text to estimate a language model from.")
        for smoothing in _SMOOTHINGS:
            options = ["-tr=text", f"-n={order}", f"-lm={smoothing}", "-ps=no", "-oarpa=model"]
            result = subprocess.run([*command, *options], cwd=folder, capture_output=True, text=True, errors="replace")
            if not result.returncode and Path(folder, "model").exists():
                with Path(folder, "model").open("rb") as model, replacing(path) as file:
                    shutil.copyfileobj(model, file)
                return count
    raise ParapivotError(f"IRSTLM failed: {result.stderr.strip()[-200:]}")
