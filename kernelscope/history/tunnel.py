"""Reaches a database behind a jump host through the system's ssh."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from ..errors import HistoryError

COMMAND_VARIABLE = "KERNELSCOPE_SSH_COMMAND"
START_TIMEOUT_S = 30
_TIME_TO_TYPE_S = 300
_DESTINATION = re.compile(r"(?P<user>[^\s:-][^\s:]*@)?(?:(?P<host>\w[\w.-]*)|\[(?P<v6>[\w:.%]+)\])(?::(?P<port>\d+))?")


class Tunnel:
    """Starts when first needed, and again after it broke."""

    def __init__(self, destination: str, host: str, port: int) -> None:
        self._destination = destination
        self._target = f"[{host}]:{port}"
        self._jump_host = _destination_words(destination)
        self._ssh = _ssh_command()
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._port = 0
        self._stderr = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 (a pipe would fill up over days)

    def local_port(self) -> int:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._stop()
                self._start()
            return self._port

    def complaints(self) -> str:
        """The last lines that ssh wrote."""
        self._stderr.seek(0)
        lines = self._stderr.read().decode(errors="replace").splitlines()
        return " ".join(dict.fromkeys(lines[-4:])).strip().rstrip(".")

    def close(self) -> None:
        self._stop()
        self._stderr.close()

    def _start(self) -> None:
        self._port = free_port()
        self._stderr.truncate(0)
        attended = os.isatty(0)
        options = ["ExitOnForwardFailure=yes", "ConnectTimeout=15", "ServerAliveInterval=15"]
        options += ["ControlPath=none"]  # a shared connection would keep the forward after we end
        options += [] if attended else ["BatchMode=yes"]
        command = [*self._ssh, "-N", "-L", f"127.0.0.1:{self._port}:{self._target}"]
        command += [word for option in options for word in ("-o", option)] + self._jump_host
        keeper = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py"))]
        self._process = subprocess.Popen(
            [*keeper, *command], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=self._stderr
        )
        deadline = time.monotonic() + (_TIME_TO_TYPE_S if attended else START_TIMEOUT_S)
        while self._process.poll() is None and time.monotonic() < deadline:
            if is_listening(self._port):
                return
            time.sleep(0.05)
        silence = "no answer in time" if self._process.poll() is None else "ssh ended without a message"
        self._stop()
        raise HistoryError(
            f"Cannot open a tunnel through {self._destination}: {self.complaints() or silence}. "
            "Check that ssh logs in there without a prompt."
        )

    def _stop(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.communicate()
            self._process = None


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _destination_words(destination: str) -> list[str]:
    found = _DESTINATION.fullmatch(destination)
    if not found:  # not quoted, since it may hold a password
        raise HistoryError("--ssh takes USER@HOST, USER@HOST:PORT or an alias from ssh's config, and no password.")
    port = ["-p", found["port"]] if found["port"] else []
    return [*port, "--", (found["user"] or "") + (found["host"] or found["v6"])]


def _ssh_command() -> list[str]:
    try:
        words = shlex.split(os.environ.get(COMMAND_VARIABLE, "")) or ["ssh"]
    except ValueError as error:
        raise HistoryError(f"{COMMAND_VARIABLE} is malformed: {error}. Quote it as for a shell.") from None
    if not shutil.which(words[0]):
        raise HistoryError(f"{words[0]} was not found. Install an OpenSSH client, or set {COMMAND_VARIABLE}.")
    return words
