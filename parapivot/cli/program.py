"""The program around the commands: where errors become messages and exit codes."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from parapivot.basics.errors import Abandoned, ParapivotError
from parapivot.basics.records import MODEL_THREAD
from parapivot.cli.output import say


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """As on Ctrl-C, so that unfinished files are cleared. Under nohup, a closed terminal stays ignored."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    fatal = [number for number in numbers if is_main and signal.getsignal(number) == signal.SIG_DFL]

    def interrupt(*_: object) -> None:
        # A terminal that closes may signal twice, and only a second Ctrl-C gives up what is in flight.
        for number in fatal:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    # A script's background jobs start deaf to SIGINT, and should still stop for `kill -INT`.
    before = {number: signal.signal(number, interrupt) for number in [*fatal, *[signal.SIGINT] * is_main]}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _saying_messages() -> Iterator[None]:
    log, handler = logging.getLogger("parapivot"), _Messages()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


class _Program(TyperGroup):
    def main(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().main(*arguments, **options)
        except SystemExit as end:
            # After Ctrl-C a local model may be in the middle of a step, whose result nobody wants.
            if end.code == 1 and any(thread.name == MODEL_THREAD for thread in threading.enumerate()):
                sys.stdout.flush()
                os._exit(1)
            raise

    def invoke(self, ctx: Any) -> Any:
        try:
            with _unwinding_when_terminated(), _saying_messages():
                return super().invoke(ctx)
        except (typer.Exit, typer.Abort, BrokenPipeError):
            raise
        except Abandoned:
            say("Stopped. Whatever was in flight is lost. Run the same command again to go on.")
            os._exit(1)
        except KeyboardInterrupt:
            say("Interrupted. What was stored is safe. Run the same command again to go on.")
            raise typer.Exit(1) from None
        except MemoryError:
            say("Error: this needs more memory than it may have. What was stored is safe. Split the input.")
            raise typer.Exit(1) from None
        except Exception as error:
            if os.environ.get("PARAPIVOT_DEBUG") or hasattr(error, "format_message"):
                raise
            if isinstance(error, ParapivotError):
                say(f"Error: {error}")
                raise typer.Exit(error.exit_code) from None
            summary = str(error).partition("\n")[0]
            say(f"Error: {type(error).__name__}: {summary}. Set PARAPIVOT_DEBUG=1 for the traceback.")
            raise typer.Exit(1) from None


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"parapivot {version('parapivot')}")
        raise typer.Exit


def _start(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Add paraphrases to labelled sentences, from translation, a chat model or your logs, and test if they help."""
    # Rows come by the million and hold no cycles. By default, looking for those takes a fifth of the time.
    gc.set_threshold(100_000, 20, 20)
    # The hub's own warnings would repeat our messages.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")


def make_program() -> typer.Typer:
    return typer.Typer(
        cls=_Program, callback=_start, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
