"""The runs under the served paths. The browser names a run from the listing, and never gives a path."""

import os
import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import RLock
from typing import Any

from kernelscope.analysis.selection import Selection
from kernelscope.analysis.view import View
from kernelscope.errors import InputError, suggestion
from kernelscope.metrics.subject import Settings, Subject
from kernelscope.model import Run
from kernelscope.readers import find_captures
from kernelscope.readers.capture import Capture, refusal
from kernelscope.readers.discover import distinct_names
from kernelscope.result import RunResult

from .cache import Recent
from .query import Query

MOST_OPEN_RUNS = 6
_MOST_VIEWS = 4  # of each open run
_MOST_KEPT = 16  # of each view
_LISTING_SECONDS = 3


@dataclass(frozen=True)
class Entry:
    capture: Capture
    root: Path
    size: int
    version: Hashable  # changes when a file does


@dataclass(frozen=True)
class Shown:
    view: View
    run: RunResult  # without panels
    kept: Recent[Any] = field(default_factory=lambda: Recent(_MOST_KEPT))  # what pages work out from the view


class OpenRun:
    """Hold `lock` while using its views, which fill caches as they are read."""

    def __init__(self, run: Run, settings: Settings) -> None:
        self.run, self.lock = run, RLock()
        self._settings = settings
        self._rankings: Recent[View] = Recent(_MOST_VIEWS)
        self._shown: Recent[Shown] = Recent(_MOST_VIEWS)

    def shown(self, selection: Selection, query: Query) -> Shown:
        settings, launches = replace(self._settings, roofs=query.roof_basis), selection.of_launches

        def show() -> Shown:
            ranked = self._rankings.get((settings, launches), lambda: View(Subject(self.run, settings), launches))
            view = ranked.with_selection(selection)
            return Shown(view, view.result())

        return self._shown.get((settings, selection), show)


class Library:
    def __init__(self, roots: Sequence[Path], settings: Settings) -> None:
        """Raises where a path holds no capture."""
        self.roots, self.settings = list(dict.fromkeys(roots)), settings
        self._open: Recent[OpenRun] = Recent(MOST_OPEN_RUNS)
        self._listing = self._scan(strict=True), time.monotonic()

    def entries(self, *, fresh: bool = False) -> dict[str, Entry]:
        entries, made = self._listing
        if fresh or time.monotonic() - made > _LISTING_SECONDS:
            entries = self._scan(strict=False)
            self._listing = entries, time.monotonic()
        return entries

    def open(self, name: str) -> OpenRun:
        entry = self.entries().get(name) or self.entries(fresh=True).get(name)
        if entry is None:
            hint = suggestion(name, self.entries())
            raise InputError(f"No run named '{name}' is being served.{hint or ' Pick one on the Runs page.'}")
        return self._open.get(entry.version, lambda: OpenRun(entry.capture.open(), self.settings))

    def already_open(self, entry: Entry) -> OpenRun | None:
        return self._open.peek(entry.version)

    @contextmanager
    def showing(self, names: Sequence[str], query: Query) -> Iterator[list[Shown]]:
        """These runs under the query's filters, locked for this thread."""
        runs = [self.open(name) for name in names]
        with ExitStack() as locks:
            for each in sorted(runs, key=id):
                locks.enter_context(each.lock)
            yield [run.shown(query.selection, query) for run in runs]

    def _scan(self, *, strict: bool) -> dict[str, Entry]:
        found: list[tuple[Path, Capture]] = []
        for root in self.roots:
            try:
                found += [(root, _named_for_good(root, capture)) for capture in find_captures(root)]
            except InputError as fault:
                if strict:
                    raise
                cause = str(fault).removeprefix(f"{root}: ")
                found.append((root, replace(refusal(root, (), cause), name=root.resolve().name)))
        names = [capture.name for _, capture in found]
        shared = {name for name in names if names.count(name) > 1} if len(self.roots) > 1 else set()
        names = [f"{_above(root, c)}/{c.name}" if c.name in shared else c.name for root, c in found]
        return {
            name: self._entry(root, replace(capture, name=name))
            for name, (root, capture) in zip(distinct_names(names), found, strict=True)
        }

    def _entry(self, root: Path, capture: Capture) -> Entry:
        served = [each.resolve() if each.is_dir() else each.resolve().parent for each in self.roots]
        for file in capture.files:
            if file != root and not any(Path(os.path.realpath(file)).is_relative_to(each) for each in served):
                cause = "is a link that leads out of the served folders. Serve the folder that it leads to as well."
                return Entry(replace(refusal(file, (), cause), name=capture.name), root, 0, (capture.name, "refused"))
        stamps = tuple(map(_stamp, capture.files))
        return Entry(capture, root, sum(size for size, _ in stamps), (capture.name, capture.path, stamps))


def _named_for_good(root: Path, capture: Capture) -> Capture:
    """A lone capture takes the name of the served folder, and would lose it, and its URLs, when a second appears."""
    if capture.path.is_dir() and root in capture.path.parents and capture.name == root.resolve().name:
        return replace(capture, name=capture.path.relative_to(root).as_posix())
    return capture


def _above(root: Path, capture: Capture) -> str:
    return (root.resolve().parent if capture.path == root else root.resolve()).name


def _stamp(file: Path) -> tuple[int, int]:
    try:
        status = file.stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns
