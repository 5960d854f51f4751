"""Hidden drafts beside a result: naming them, putting them in its place, and clearing those of killed writers."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

_SUFFIX = ".kernelscope.tmp"
_ABANDONED_SECONDS = 3600
_AT_FDCWD, _EXCHANGE = -100, 2  # Linux's RENAME_EXCHANGE and macOS's RENAME_SWAP are both 2


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A free name beside the path. Whatever bears it at the end is removed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(path.parent)
    draft = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}{_SUFFIX}")
    try:
        yield draft
    finally:
        _remove(draft)


def publish(draft: Path, path: Path) -> None:
    """Give a file or folder the path's name in one step, once its content is on the disk."""
    for part in _parts(draft):
        _sync(part)
    if not (draft.is_dir() and path.exists()):
        draft.replace(path)
    elif not _exchanged(draft, path):
        # A kill between the two renames leaves the old result under this name, which is never cleared.
        retired = draft.with_suffix(".old")
        path.rename(retired)
        try:
            draft.rename(path)
        except BaseException:
            retired.rename(path)
            raise
        _remove(retired)


def _exchanged(one: Path, other: Path) -> bool:
    """False where the system or the file system, such as NFS, cannot swap two names."""
    import ctypes

    library = ctypes.CDLL(None)
    if hasattr(library, "renameat2"):
        return bool(library.renameat2(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _EXCHANGE) == 0)
    return hasattr(library, "renamex_np") and bool(library.renamex_np(bytes(one), bytes(other), _EXCHANGE) == 0)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError:
        if not path.is_dir():  # some file systems cannot sync a folder
            raise
    finally:
        os.close(descriptor)


@lru_cache(maxsize=64)  # once a folder, since a suite writes thousands of files into one
def _clear_abandoned(folder: Path) -> None:
    with suppress(OSError):
        for draft in list(folder.glob(f".*{_SUFFIX}")):
            if time.time() - max(part.lstat().st_mtime for part in _parts(draft)) > _ABANDONED_SECONDS:
                _remove(draft)


def _parts(draft: Path) -> list[Path]:
    return [*draft.rglob("*"), draft] if draft.is_dir() else [draft]


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
