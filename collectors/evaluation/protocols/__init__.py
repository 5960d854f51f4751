"""The layouts of candidates and references. Each is a module that fits `assessment.Layout`."""

from importlib import import_module
from pathlib import Path
from typing import cast

from kernelscope.errors import InputError

from ..assessment import Layout

NAMES = ("kernelbench", "tritonbench", "geak")
_EXPECTED = (
    "KernelBench needs files that define Model, TritonBench needs <op>_perf.py drivers, "
    "and GEAK needs pytest files with test_performance"
)


def find_layout(candidates: Path, reference: Path, name: str | None = None) -> tuple[Layout, list[str]]:
    """The layout and its problems."""
    for folder in (candidates, reference):
        if not folder.is_dir():
            raise InputError(f"{folder}: {'is not a folder' if folder.exists() else 'does not exist'}. Name a folder.")
    layouts = [cast(Layout, import_module(f"{__name__}.{each}")) for each in ([name] if name else NAMES)]
    try:
        found = [(layout, problems) for layout in layouts if (problems := layout.problems(candidates, reference))]
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror}). Check its permissions.") from error
    if not found:
        raise InputError(f"{reference}: holds no {name or 'known kind of'} problem. {_EXPECTED}.")
    if len(found) > 1:
        names = " and ".join(layout.NAME for layout, _ in found)
        raise InputError(f"{reference}: fits {names}. Choose one with --protocol.")
    return found[0]
