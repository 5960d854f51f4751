"""The finished cases of a suite, a file each under the run's raw/, from which the run can always be rebuilt."""

import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from kernelscope.errors import OutputError
from kernelscope.model import Device, Provenance
from kernelscope.output import reporting, write_file
from kernelscope.run_folder import RAW, remove_run

from ..workspace import Workspace
from .packing import pack, unpack
from .task import Finished, Task


class Header(msgspec.Struct):
    """What all the journal's results have in common."""

    suite: str
    device: Device
    provenance: Provenance
    asked: list[str]  # ids of the cases selected so far, by any sitting


@dataclass(frozen=True)
class Journal:
    folder: Path  # the run's

    @property
    def _header(self) -> Path:
        return self.folder / RAW / "suite.json"

    def check(self, *, resume: bool, force: bool) -> None:
        """Only an earlier run is ever replaced, and only on request."""
        with reporting(self.folder):
            is_ours = self._header.is_file()
        if not is_ours:
            Workspace(self.folder).check(force=force, resume=False)
        elif not (resume or force):
            raise OutputError(f"{self.folder}: already holds a run. Add --resume to go on, or --force to start again.")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps a second writer out. The lock ends with the process, however that ends."""
        with reporting(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(self.folder, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise OutputError(f"{self.folder}: another bench is writing it. Wait, or choose another -o.") from None
            except OSError:
                pass  # Some network file systems have no locks.
            yield
        finally:
            os.close(descriptor)

    def clear(self) -> None:
        with reporting(self.folder):
            if not self._header.is_file():
                Workspace(self.folder).prepare(force=True)
            remove_run(self.folder)
            shutil.rmtree(self.folder / RAW)

    def header(self) -> Header | None:
        try:
            return msgspec.json.decode(self._header.read_bytes(), type=Header)
        except FileNotFoundError:
            return None
        except (OSError, msgspec.DecodeError) as error:
            raise OutputError(f"{self._header}: cannot be read. Start again with --force.") from error

    def begin(self, header: Header) -> None:
        write_file(self._header, msgspec.json.encode(header))

    def add(self, finished: Finished) -> None:
        """The entry comes last, so that a case with half its captures counts as unfinished."""
        entry = self._places(finished.task)[0]
        with reporting(entry):
            entry.unlink(missing_ok=True)
        self.keep_captures(finished.task, finished.files)
        write_file(entry, pack(replace(finished, files={})))

    def keep_captures(self, task: Task, files: dict[str, bytes]) -> None:
        captures = self._places(task)[1]
        shutil.rmtree(captures, ignore_errors=True)
        for name, content in files.items():
            if captures.resolve() not in (captures / name).resolve().parents:
                raise OutputError(f"{task.id}: the capture '{name}' would lie outside {captures}.")
            write_file(captures / name, content)

    def find(self, task: Task) -> Finished | None:
        """A damaged entry counts as unfinished."""
        try:
            return unpack(self._places(task)[0].read_bytes())
        except (OSError, ValueError, msgspec.DecodeError):
            return None

    def _places(self, task: Task) -> tuple[Path, Path]:
        readable = re.sub(r"[^\w=]+", "-", task.id, flags=re.ASCII).strip("-")[:100]
        name = f"{readable}-{hashlib.sha256(task.id.encode()).hexdigest()[:10]}"
        return self.folder / RAW / "cases" / f"{name}.msgpack", self.folder / RAW / "captures" / name
