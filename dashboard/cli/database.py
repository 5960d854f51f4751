"""Opens the history database that the flags, the environment or the working directory name."""

import argparse
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from kernelscope.errors import HistoryError

from .console import warn
from .options import USUAL_DATABASE

if TYPE_CHECKING:
    from kernelscope.history.store import Store


def history_of(args: argparse.Namespace, *, writable: bool = False) -> "AbstractContextManager[Store]":
    from kernelscope.history.store import open_store

    return open_store(args.db or os.environ.get("KERNELSCOPE_DB") or USUAL_DATABASE, ssh=args.ssh, writable=writable)


@contextmanager
def history_if_any(args: argparse.Namespace) -> "Iterator[Store | None]":
    """For pages that can do without one. Only a database that --db names must be usable."""
    is_named = bool(getattr(args, "db", None))
    with ExitStack() as stack:
        store = None
        if "db" in args and (is_named or os.environ.get("KERNELSCOPE_DB") or Path(USUAL_DATABASE).is_file()):
            try:
                store = stack.enter_context(history_of(args))
            except HistoryError as fault:
                if is_named:
                    raise
                warn([f"The history is left out. {fault}"])
        yield store
