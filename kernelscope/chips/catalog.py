"""Loads `soc_params`. A file is named for its vendor, so a capture loads only that vendor's."""

from functools import cache
from pathlib import Path

from .. import soc_params
from ..errors import ConfigError, listed, suggestion
from ..yaml_files import load, located
from .chip import PEAK, ROOF_KEYS
from .schema import Entry, Sources, VendorFile, folded, refuse_unknown

FOLDER = Path(soc_params.__file__).parent


def entries(vendor: str | None = None) -> list[Entry]:
    """Architectures and chips: one vendor's, or all."""
    paths = [path for path in _paths(FOLDER) if not vendor or path.stem == folded(vendor)]
    return [entry for path in paths for entry in _entries(path)]


def chip_names() -> list[str]:
    return [entry.name for entry in entries() if entry.is_chip and entry.name]


def figure_names() -> set[str]:
    """Every figure that an entry has or a capture may give."""
    names = {PEAK + key for key in ROOF_KEYS}
    for path in _paths(FOLDER):
        names.update(_text(path).reported, *(entry.figures for entry in _entries(path)))
    return names


def named(name: str, *, architectures: bool = False) -> Entry:
    allowed = [entry for entry in entries() if entry.is_chip or architectures]
    for entry in allowed:
        if folded(name) in entry.names:
            return entry
    kin = [entry.name for entry in allowed if folded(name) in (*entry.shared_names, *entry.arch_names)]
    if kin:
        raise ConfigError(f"'{name}' is a family of chips. Name one: {listed(kin, 8)}.")
    valid = [entry.name for entry in allowed if entry.name]
    hint = suggestion(name, valid) or f" Known: {listed(valid, 60)}."
    raise ConfigError(f"unknown chip '{name[:80]}'.{hint}")


@cache
def _paths(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.yaml"))


@cache
def _text(path: Path) -> VendorFile:
    return load(path, VendorFile)


@cache
def _entries(path: Path) -> tuple[Entry, ...]:
    text = _text(path)
    built: dict[str, Entry] = {}
    for is_chip, section in ((False, text.architectures), (True, text.chips)):
        for name, entry in section.items():
            with located(f"{path}: {name}"):
                refuse_unknown([entry.inherits] if entry.inherits else [], built, "earlier entry")
                parent = built[entry.inherits] if entry.inherits else Entry()
                built[name] = parent.extended(entry, name, text.vendor, is_chip, Sources(text.sources))
    return tuple(built.values())
