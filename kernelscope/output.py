"""Writing that leaves the old result or the new one, never half of either."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import OutputError

# A spreadsheet runs a cell that starts with one of these as a formula.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text_cell(text: str) -> str:
    """Guard a CSV cell so that a spreadsheet shows it as text; `from_text_cell` undoes it."""
    return f"'{text}" if text.lstrip("'").startswith(FORMULA_STARTS) else text


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell.lstrip("'").startswith(FORMULA_STARTS) else cell


def write_file(path: Path, content: bytes) -> None:
    with reporting(path):
        if path.exists() and not path.is_file():
            # Renaming would replace a device or a pipe, such as /dev/stdout.
            path.write_bytes(content)
            return
        with _draft_of(path.resolve()) as draft:
            draft.write_bytes(content)
            draft.replace(path.resolve())


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder that takes the place of `path` when the block succeeds."""
    path = path.resolve()
    with reporting(path), _draft_of(path) as draft, _draft_of(path) as retired:
        draft.mkdir()
        yield draft
        if path.exists():
            path.rename(retired)
        draft.rename(path)


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        yield draft
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink(missing_ok=True)


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise OutputError(f"{path}: cannot be written ({cause}). Choose another place with -o.") from error
