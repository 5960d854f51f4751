"""Starts a hook inside the user's process, stops it at exit, and leaves word of how it went.

A hook is a module beside this one with `start(settings)`, which returns the function that stops it. A child forked
from a process whose hook is running inherits that profiler, so it is left alone, unless the hook has
`after_fork(is_wanted) -> bool` and that says it may be started afresh.
"""

from __future__ import annotations

import atexit
import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from .import_watch import when_imported

VARIABLE = "KERNELSCOPE_HOOK"
STATES = "processes"
STARTED, FINISHED, FORKED, FAILED = "started", "finished", "forked", "failed: "


class HookError(Exception):
    """A fault whose message is written for the user."""


def arm(order_file: Path) -> None:
    order = json.loads(order_file.read_text(encoding="utf-8"))
    hook = _Hook(order["hook"], order["settings"], order_file.parent / STATES)
    when_imported(order["after_import"], lambda: hook.guarded(hook.on_import))


class _Hook:
    def __init__(self, name: str, settings: dict[str, Any], states: Path) -> None:
        self._name, self._settings, self._states = name, settings, states
        self._stop: Callable[[], None] | None = None
        self._owner: int | None = None  # the process that started it
        self._tag = os.urandom(4).hex()  # process ids repeat across machines

    def guarded(self, action: Callable[[], None]) -> None:
        """The program goes on whatever happens to the hook, and the user is told."""
        try:
            action()
        except Exception as error:
            cause = str(error) if isinstance(error, HookError) else f"{type(error).__name__}: {error}"
            self._report(FAILED + cause)
            with suppress(Exception):
                sys.stderr.write(f"kernelscope: profiling failed in process {os.getpid()}: {cause}\n")
                sys.stderr.flush()

    def on_import(self) -> None:
        import multiprocessing

        from . import roles

        if roles.is_compiler():
            os.environ.pop(VARIABLE, None)  # nor are its children wanted
            return
        self._watch_children()
        if not (roles.is_unborn() or roles.is_launcher() or roles.is_helper(multiprocessing.current_process())):
            self._start()

    def _watch_children(self) -> None:
        from multiprocessing.process import BaseProcess

        bootstrap = BaseProcess._bootstrap  # type: ignore[attr-defined]

        def begin(process: BaseProcess, *args: Any, **kwargs: Any) -> Any:
            self.guarded(lambda: self._on_child(process))
            try:
                return bootstrap(process, *args, **kwargs)
            finally:
                self._finish()

        BaseProcess._bootstrap = begin  # type: ignore[attr-defined]

    def _on_child(self, process: Any) -> None:
        from . import roles

        is_wanted = not roles.is_helper(process)
        if self._owner and getattr(self._module(), "after_fork", lambda is_wanted: False)(is_wanted):
            self._owner = None
        if is_wanted and not self._owner:
            self._start()
        elif is_wanted:
            self._report(FORKED)

    def _module(self) -> Any:
        return import_module(f".{self._name}", __package__)

    def _start(self) -> None:
        self._report(STARTED)
        self._stop = self._module().start(self._settings)
        self._owner = os.getpid()
        atexit.register(self._finish)
        leave = os._exit

        def finish_and_leave(status: int) -> Any:
            """A forked child ends this way, which skips atexit."""
            try:
                self._finish()
            finally:
                leave(status)

        os._exit = finish_and_leave

    def _finish(self) -> None:
        if self._stop and self._owner == os.getpid():
            stop, self._stop = self._stop, None

            def stop_and_report() -> None:
                stop()
                self._report(FINISHED)

            self.guarded(stop_and_report)

    def _report(self, state: str) -> None:
        with suppress(OSError):  # the collector then finds no word, and says so
            self._states.mkdir(exist_ok=True)
            (self._states / f"{os.getpid()}-{self._tag}").write_text(state, encoding="utf-8", errors="replace")
