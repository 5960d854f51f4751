"""Imports torch once and forks a referee for each round. It runs no kernel and opens no device, so forks are fresh."""

from __future__ import annotations

import json
import os
import select
import signal
import traceback
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from .messages import ENDED, Round
from .referee import referee

_GRACE_S = 30.0  # for the referee, which keeps the round's time limit itself


def serve(fifo: str) -> None:
    """Answer a request a line, until the asker closes the pipe or dies."""
    requests = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    os.set_blocking(requests, True)
    with os.fdopen(requests, "rb") as lines:
        for line in lines:
            status = _play(Round(**json.loads(line)), requests)
            os.write(1, f"{ENDED} {status}\n".encode())
    os._exit(0)  # torch takes long to unload


def _play(asked: Round, requests: int) -> int:
    ended, alive = os.pipe()
    pid = os.fork()
    if not pid:
        try:
            os.setpgid(0, 0)
            os.close(requests)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            Path(asked.reply).write_text(json.dumps(asdict(referee(asked, alive))))
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    os.close(alive)
    with suppress(OSError):
        os.setpgid(pid, pid)
    # No request comes during a round, so a readable pipe means that the asker has gone.
    select.select([ended, requests], [], [], asked.timeout_s + _GRACE_S)
    os.close(ended)
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
