"""Recognises these panel files among a user's, and says which runs they apply to."""

import re
from pathlib import Path
from typing import Any

import msgspec

from ...errors import ConfigError
from ...yaml_files import validate
from ..schema import PanelFile, PanelSpec

VENDOR = "amd"
_KEY = "Panel Config"
_OPENING = re.compile(rb"""^[{"']*Panel Config["']? *:""", re.MULTILINE)
_ARCH = re.compile(r"gfx[0-9a-f]+")


class _Config(msgspec.Struct):
    id: int
    title: str | int | None = None
    sources: list[dict[Any, Any]] | None = msgspec.field(name="data source", default=None)
    metrics_description: dict[Any, Any] | None = None


class OmniperfPanel(PanelSpec, kw_only=True):
    sources: list[dict[Any, Any]]
    descriptions: dict[Any, Any]


def arch_of(path: Path, folder: Path) -> str | None:
    """The architecture that a file is kept under, within the folder given."""
    return next((part for part in path.relative_to(folder).parts[:-1] if _ARCH.fullmatch(part)), None)


def is_passed_over(path: Path, folder: Path, vendor: str | None, arch: str | None) -> bool:
    """Without parsing it: a folder may hold a hundred long files for other chips."""
    inner = path.relative_to(folder)
    if inner.name.endswith("config_template.yaml") or "config_delta" in inner.parts:
        return True  # that tool keeps these beside its panels
    try:
        return not applies(path, folder, vendor, arch) and bool(_OPENING.search(path.read_bytes()))
    except OSError:
        return False


def applies(path: Path, folder: Path, vendor: str | None, arch: str | None) -> bool:
    return vendor == VENDOR and arch_of(path, folder) in (None, arch)


def is_omniperf(content: Any) -> bool:
    return isinstance(content, dict) and _KEY in content


def panel_file(path: Path, content: dict[str, Any]) -> PanelFile:
    config = validate(content[_KEY], _Config, f"{path}: {_KEY}")
    if config.id < 0 or config.sources is None:
        raise ConfigError(f"{path}: {_KEY}: needs an `id` such as 9000, and a `data source` that lists its tables.")
    number = config.id // 100
    title = str(config.title or f"Panel {number}")
    descriptions = config.metrics_description or {}
    panel = OmniperfPanel(
        number=number, id=slug(title), title=title, tables=[], sources=config.sources, descriptions=descriptions
    )
    return PanelFile(vendor=VENDOR, panel=panel)


def slug(text: str) -> str:
    return "_".join(re.findall(r"\w+", text.lower())) or "unnamed"
