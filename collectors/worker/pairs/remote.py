"""The referee's handle on one side's process. What comes back is JSON or plain tensors, never code."""

from __future__ import annotations

import io
import json
import os
import pickle
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import torch

from . import side
from .messages import DeviceError, Round, RoundError


class OutOfTime(BaseException):
    """Raised by the referee's alarm."""


class Remote:
    def __init__(self, role: str, asked: Round, private: Sequence[int]) -> None:
        """`private` are descriptors that the new process must not keep."""
        self._role, self._timeout_s = role, asked.timeout_s
        self._status: int | None = None
        self.connection, theirs = Pipe()
        self._pid = os.fork()
        if not self._pid:
            try:
                for each in (*private, self.connection.fileno()):
                    os.close(each)
                log = os.open(Path(asked.logs, f"{role}.log"), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
                os.dup2(log, 1)
                os.dup2(log, 2)
                side.serve(theirs, asked)
            finally:
                os._exit(1)
        theirs.close()

    def ask(self, step: str, *arguments: object) -> Any:
        with self._blamed():
            self.connection.send_bytes(pickle.dumps((step, arguments)))
            reply = json.loads(self._receive())
            if "no_device" in reply and self._role != "candidate":
                raise DeviceError(reply["no_device"])
            if "failure" in reply:
                raise self.fault(str(reply["failure"]))
            return reply["value"]

    def fetch(self, step: str, *arguments: object) -> bytes:
        self.ask(step, *arguments)
        with self._blamed():
            return self._receive()

    def tensors(self) -> tuple[list[torch.Tensor], list[torch.Tensor]]:
        """The last call's outputs, and its inputs as it left them."""
        packed = self.fetch("results")
        with self._blamed():
            outputs, inputs = torch.load(io.BytesIO(packed), weights_only=True)
            return outputs, inputs

    def fault(self, what: str) -> RoundError:
        return RoundError(f"the reference is broken: it {what}" if self._role != "candidate" else what)

    def end(self) -> int:
        if self._status is None:
            os.kill(self._pid, signal.SIGKILL)
            self._status = os.waitpid(self._pid, 0)[1]
        return os.waitstatus_to_exitcode(self._status)

    def _receive(self) -> bytes:
        # A process that the side has forked may hold the pipe open after the side's death.
        while not self.connection.poll(0.2):
            pid, status = os.waitpid(self._pid, os.WNOHANG)
            if pid:
                self._status = status
                raise EOFError
        return self.connection.recv_bytes()

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except OutOfTime:
            raise self.fault(f"timed out: the round did not end within {self._timeout_s:g} s") from None
        except (EOFError, OSError):
            code = self.end()
            how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit status {code}"
            raise self.fault(f"crashed ({how})") from None
        except (ValueError, KeyError, TypeError, RuntimeError, pickle.UnpicklingError):
            raise self.fault("sent a reply that cannot be read") from None
