"""A capture is still of use without some of its files. Those that cannot be read become warnings."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from ..errors import InputError

S = TypeVar("S")
T = TypeVar("T")


class Omissions:
    def __init__(self, faults: Iterable[InputError] = ()) -> None:
        self.faults = list(faults)

    def attempt(self, read: Callable[[S], T], source: S | None) -> T | None:
        """None where there is no such file, or it cannot be read."""
        try:
            return None if source is None else read(source)
        except InputError as fault:
            self.faults.append(fault)
            return None

    def warnings(self, root: Path | None = None) -> list[str]:
        """A file goes by its path below `root`, or else by its name."""
        faults = (str(fault).partition(": ") for fault in self.faults)
        return [
            f"Left out {path.removeprefix(f'{root}/') if root else Path(path).name}: {cause}"
            for path, _, cause in faults
        ]
