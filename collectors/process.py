"""Runs commands as argument lists, and leaves none of their processes behind."""

import os
import secrets
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

from kernelscope.errors import CollectionError

_MARK = "KERNELSCOPE_PROCESS"
_GRACE_S = 3.0
_LOG_BYTES = 1 << 18  # kept of the start and of the end


def run(
    argv: Sequence[str],
    *,
    env: Mapping[str, str] | None = None,
    log: Path | None = None,
    stdout: Path | None = None,
    timeout_s: float | None = None,
    echo: Callable[[bytes], object] | None = None,
) -> tuple[int | None, str]:
    """Return the exit status, or None after a timeout, and the start and end of what was printed."""
    mark = secrets.token_hex(8)
    with ExitStack() as stack:
        sink = stack.enter_context(log.open("wb", buffering=0)) if log else None
        output = stack.enter_context(stdout.open("wb")) if stdout else None
        stack.enter_context(_termination_as_interrupt())
        try:
            process = subprocess.Popen(
                argv,
                env={**os.environ, **(env or {}), _MARK: f"{os.environ.get(_MARK, '')} {mark}"},
                stdout=output or subprocess.PIPE,
                stderr=subprocess.PIPE if output else subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise CollectionError(f"'{argv[0]}' cannot be run ({error.strerror}). Check its path.") from error
        listener = _Listener(process.stderr or process.stdout, [sink.write if sink else None, echo])
        status = None
        try:
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(timeout_s)
        finally:
            _end_all(process, mark)
            listener.join(_GRACE_S)
    return status, listener.text


def ask(*argv: str, env: Mapping[str, str] | None = None, timeout_s: float = 60) -> str | None:
    """What a quick query prints; None where it cannot be run or fails."""
    try:
        status, text = run(argv, env=env, timeout_s=timeout_s)
    except CollectionError:
        return None
    return text if status == 0 else None


class _Listener(threading.Thread):
    def __init__(self, stream: IO[bytes] | None, sinks: Sequence[Callable[[bytes], object] | None]) -> None:
        super().__init__(daemon=True)
        assert stream is not None
        self._stream, self._sinks = stream, list(filter(None, sinks))
        self._kept = bytearray()
        self.start()

    def run(self) -> None:
        with self._stream:
            while chunk := os.read(self._stream.fileno(), 1 << 16):
                self._kept += chunk
                del self._kept[4 * _LOG_BYTES : -_LOG_BYTES]
                for sink in self._sinks:
                    with suppress(OSError, ValueError):  # a full disk must not block the program's pipe
                        sink(chunk)

    @property
    def text(self) -> str:
        return self._kept.decode(errors="replace")


def _end_all(process: "subprocess.Popen[bytes]", mark: str) -> None:
    """Launchers put workers in sessions of their own, so those are found by the mark that they inherited."""
    try:
        if survivors := _started(process.pid, mark):
            _send(survivors, signal.SIGTERM)
            _wait(process, survivors)
    finally:
        if survivors := _started(process.pid, mark):
            _send(survivors, signal.SIGKILL)
            _wait(process, survivors)
        process.wait()


def _started(session: int, mark: str) -> list[psutil.Process]:
    found = []
    for each in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            is_ours = os.getsid(each.pid) == session or mark in each.environ().get(_MARK, "")
            if is_ours and each.status() != psutil.STATUS_ZOMBIE:
                found.append(each)
    return found


def _send(processes: Sequence[psutil.Process], number: int) -> None:
    for each in processes:
        with suppress(psutil.Error):
            each.send_signal(number)


def _wait(child: "subprocess.Popen[bytes]", processes: Sequence[psutil.Process]) -> None:
    pause = threading.Event()
    for _ in range(int(_GRACE_S / 0.02)):
        child.poll()
        if not any(map(_is_alive, processes)):
            return
        pause.wait(0.02)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """The child has its own session, so a signal that ends us would otherwise leave it running."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [each for each in (signal.SIGTERM, signal.SIGHUP) if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
