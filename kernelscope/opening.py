"""Opens several paths at once, with names that tell the runs apart."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .model import Run
from .readers import read_runs
from .readers.discover import distinct_names


def read_paths(paths: Sequence[Path], *, cached: bool = False) -> list[list[Run]]:
    """The runs at each path. Runs that would share a name take on the names of their parent folders."""
    read = {path: read_runs(path, cached=cached) for path in dict.fromkeys(paths)}
    entries = [(path, run) for path in paths for run in read[path]]
    names = [run.name for _, run in entries]
    for depth in range(1, 6):
        origins: dict[str, set[Path]] = {}
        for name, (path, _) in zip(names, entries, strict=True):
            origins.setdefault(name, set()).add(path.resolve())
        for at, (path, run) in enumerate(entries):
            folders = path.resolve().parts[1 : None if len(read[path]) > 1 else -1]
            if len(origins[names[at]]) > 1:
                names[at] = "/".join([*folders[-depth:], run.name])
    distinct = iter(distinct_names(names))
    return [[replace(run, name=next(distinct)) for run in read[path]] for path in paths]
