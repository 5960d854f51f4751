"""The output folder while a collection is under way: which passes are done, and what may be replaced."""

import hashlib
import json
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kernelscope.errors import OutputError
from kernelscope.output import reporting
from kernelscope.run_folder import COLLECTION_MARK, LAUNCHES, MANIFEST, RAW, remove_run

from .plan import Step

_DONE = ".done"


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @property
    def raw(self) -> Path:
        return self.folder.resolve() / RAW

    def check(self, *, force: bool, resume: bool) -> None:
        """Only an earlier run or collection is ever replaced, and only on request."""
        with reporting(self.folder):
            if not self.folder.exists() or (self.folder.is_dir() and not any(self.folder.iterdir())):
                return
        is_collection = (self.raw / COLLECTION_MARK).is_file()
        if not is_collection and not all((self.folder / name).is_file() for name in (MANIFEST, LAUNCHES)):
            raise OutputError(f"{self.folder}: exists and is not a run folder. Choose another place with -o.")
        if not force and not (resume and is_collection):
            is_finished = any(self.folder.glob(MANIFEST)) or any(self._rank_folders())
            remedy = "Add --force to replace it" if is_finished else "Add --resume to go on, or --force to start again"
            raise OutputError(f"{self.folder}: already holds {'a' if is_finished else 'an unfinished'} run. {remedy}.")

    def prepare(self, *, force: bool) -> None:
        """Clears away what a run is made of, and nothing else that was put beside it."""
        with reporting(self.folder):
            if force:
                self.remove_runs()
                shutil.rmtree(self.raw, ignore_errors=True)
            self.raw.mkdir(parents=True, exist_ok=True)
            (self.raw / COLLECTION_MARK).touch()

    def remove_runs(self, but: Sequence[Path] = ()) -> None:
        """An earlier collection may have had other ranks."""
        with reporting(self.folder):
            for folder in {self.folder, *self._rank_folders()} - {*but}:
                remove_run(folder)
                if folder != self.folder:
                    with suppress(OSError):  # not empty
                        folder.rmdir()

    def _rank_folders(self) -> list[Path]:
        return [path for path in self.folder.glob("*") if re.fullmatch(r"(rank|process)\d+", path.name)]

    def is_done(self, step: Step) -> bool:
        marker = self.raw / step.name / _DONE
        return marker.is_file() and marker.read_text() == _fingerprint(step)

    def start(self, step: Step) -> Path:
        folder = self.raw / step.name
        with reporting(folder):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            for name, text in step.files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text, encoding="utf-8")
        return folder

    def finish(self, step: Step) -> None:
        with reporting(self.raw / step.name):
            (self.raw / step.name / _DONE).write_text(_fingerprint(step))

    def keep_only(self, steps: Sequence[Step]) -> None:
        """Removes what another plan left."""
        names = {Path(step.name).parts[0] for step in steps}
        for folder in self.raw.iterdir():
            if folder.is_dir() and folder.name not in names:
                shutil.rmtree(folder)


def _fingerprint(step: Step) -> str:
    return hashlib.sha256(
        json.dumps([step.argv, dict(step.env), dict(step.files)], sort_keys=True).encode()
    ).hexdigest()
