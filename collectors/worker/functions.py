"""Loads a user's function, and asks it for the call to time."""

from __future__ import annotations

import importlib.util
import inspect
import math
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

_MODULE = "kernelscope_case"


class UserError(Exception):
    """A mistake that leaves the process sound."""


class Functions:
    """Keeps the latest file loaded, so that a sweep compiles its kernels once."""

    def __init__(self) -> None:
        self._path: Path | None = None
        self._folder: Path | None = None

    def build(
        self, path: Path, name: str, params: dict[str, Any], offered: dict[str, Any]
    ) -> tuple[Callable[[], object], dict[str, float]]:
        """The call, and the flops and bytes that the function reports. It gets those of `offered` that it names."""
        with blamed_on(path):
            module = self._load(path)
        function = getattr(module, name, None)
        if not callable(function):
            nearest = get_close_matches(name, [key for key, value in vars(module).items() if callable(value)], 1)
            raise UserError(
                f"{path.name} has no function '{name}'." + "".join(f" Did you mean '{n}'?" for n in nearest)
            )
        signature = inspect.signature(function)
        arguments = {**{key: value for key, value in offered.items() if key in signature.parameters}, **params}
        try:
            signature.bind(**arguments)
        except TypeError as error:
            raise UserError(f"{path.name}: {name}{signature} does not fit the case's parameters: {error}") from None
        with blamed_on(path):
            made = function(**arguments)
        return _unpacked(made, f"{path.name}: {name}")

    def _load(self, path: Path) -> Any:
        if path != self._path:
            self._enter(path.parent)
            self._path = None
            spec = importlib.util.spec_from_file_location(_MODULE, path)
            if not path.is_file() or not spec or not spec.loader:
                raise UserError(f"there is no Python file {path}. Its path counts from the suite's folder.")
            module = sys.modules[_MODULE] = importlib.util.module_from_spec(spec)
            sys.dont_write_bytecode = True
            spec.loader.exec_module(module)
            self._path = path
        return sys.modules[_MODULE]

    def _enter(self, folder: Path) -> None:
        """Another folder may have neighbours of the same names."""
        if folder == self._folder:
            return
        if self._folder:
            for name, file in _module_files().items():
                top = self._folder / name.partition(".")[0]
                if file == top.with_name(f"{top.name}.py") or top in file.parents:
                    del sys.modules[name]
            sys.path[:] = [each for each in sys.path if each != str(self._folder)]
        sys.path.insert(0, str(folder))
        self._folder = folder


def _module_files() -> dict[str, Path]:
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    return {name: Path(file) for name, file in files.items() if isinstance(file, str) and Path(file).is_absolute()}


def modules_from(other: str, own: str) -> list[str]:
    """What was imported from the other side's checkout. An environment that is kept there is not its code."""
    inner = [f"{each}/" for each in (own, sys.prefix, sys.base_prefix) if each.startswith(f"{other}/")]
    files = ((name.partition(".")[0], str(file)) for name, file in _module_files().items())
    found = {
        name
        for name, file in files
        if file.startswith(f"{other}/") and not file.startswith(tuple(inner)) and "/site-packages/" not in file
    }
    return sorted(found - {"__main__", "__mp_main__", __name__.partition(".")[0]})


@contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    """Puts the line of the user's file before an error's text."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == str(path)]
        text = " ".join(str(error).split())[:300]
        if isinstance(error, MemoryError) or "DefaultCPUAllocator" in text:
            text = f"out of memory. {text.partition('DefaultCPUAllocator: ')[2]}".strip()
        where = f"{path.name}:{lines[-1]}" if lines else path.name
        # A RuntimeError may come from the device, which then fails every later call.
        kind = RuntimeError if isinstance(error, (RuntimeError, MemoryError)) else UserError
        raise kind(f"{where}: {type(error).__name__}: {text}") from error


def _unpacked(made: Any, where: str) -> tuple[Callable[[], object], dict[str, float]]:
    call, *rest = made if isinstance(made, (tuple, list)) and made else (made,)
    work = rest[0] if len(rest) == 1 and isinstance(rest[0], dict) else dict(zip(("flops", "bytes"), rest))  # noqa: B905
    if not callable(call) or len(rest) > 2 or set(work) - {"flops", "bytes"}:
        raise UserError(f"{where} must return the function to time, or (function, flops, bytes).")
    try:
        known = {name: float(value) for name, value in work.items() if value is not None}
    except (TypeError, ValueError):
        raise UserError(f"{where} must give its flops and bytes as numbers, or None.") from None
    if not all(math.isfinite(value) and value >= 0 for value in known.values()):
        raise UserError(f"{where} gave flops or bytes that are negative or not finite.")
    return call, known
