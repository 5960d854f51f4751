"""Keeps a reader within some folders, for a server that must show nothing else."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ..errors import InputError

_folders: ContextVar[Sequence[Path] | None] = ContextVar("folders", default=None)


@contextmanager
def confined_to(folders: Sequence[Path]) -> Iterator[None]:
    """`folders` are real paths. It holds within the block, in this thread."""
    token = _folders.set(folders)
    try:
        yield
    finally:
        _folders.reset(token)


def check_reach(path: Path) -> None:
    folders = _folders.get()
    if folders is not None and not any(map(Path(os.path.realpath(path)).is_relative_to, folders)):
        raise InputError(f"{path}: leads out of the served folders. Serve the folder that it leads to as well.")
