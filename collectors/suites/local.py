"""Runs cases on this machine's devices, one at a time on each."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress

import psutil

from kernelscope.errors import CollectionError

from .machines import local_devices
from .runner import CaseRunner
from .task import Finished, Machine, Task, kind_of


class LocalExecutor:
    def __init__(self, devices: Sequence[str], python: str) -> None:
        """Without `devices`, every accelerator, else the CPU."""
        self._runners = {name: CaseRunner(name, python) for name in dict.fromkeys(devices or local_devices(python))}

    def machine(self) -> Machine:
        with ThreadPoolExecutor(len(self._runners)) as pool:
            machines: list[Machine] = list(pool.map(lambda runner: runner.machine(), self._runners.values()))
        if len({kind_of(each.device) for each in machines}) > 1:
            found = ", ".join(f"{name} is {m.device.name}" for name, m in zip(self._runners, machines, strict=True))
            raise CollectionError(f"a run is of one kind of device, but {found}. Choose with --device.")
        return min(machines, key=lambda each: each.free_bytes or 0)

    def execute(self, tasks: Sequence[Task], on_finished: Callable[[Finished], bool], *, pause_s: float = 0) -> None:
        if len(self._runners) > 1:
            self._execute_on_threads(deque(tasks), on_finished, pause_s)
            return
        (runner,) = self._runners.values()
        for at, task in enumerate(tasks):
            if not on_finished(_run(runner, task, pause_s if at else 0)):
                return

    def close(self) -> None:
        for runner in self._runners.values():
            runner.close()

    def _execute_on_threads(
        self, waiting: deque[Task], on_finished: Callable[[Finished], bool], pause_s: float
    ) -> None:
        busy: dict[Future[Finished], CaseRunner] = {}
        pool = ThreadPoolExecutor(len(self._runners))
        others = set(psutil.Process().children())

        def start(runner: CaseRunner, after_s: float) -> None:
            if waiting:
                busy[pool.submit(_run, runner, waiting.popleft(), after_s)] = runner

        try:
            for runner in self._runners.values():
                start(runner, 0)
            while busy:
                freed = {future: busy.pop(future) for future in wait(busy, return_when=FIRST_COMPLETED).done}
                for future in freed:
                    if not on_finished(future.result()):
                        waiting.clear()
                for runner in freed.values():
                    start(runner, pause_s)
        finally:
            # An interrupt reaches this thread alone. The others return once their processes are gone.
            if busy:
                self.close()
            while wait(busy, timeout=0.1).not_done:
                for child in set(psutil.Process().children()) - others:
                    with suppress(psutil.Error):
                        child.kill()
            pool.shutdown()


def _run(runner: CaseRunner, task: Task, after_s: float) -> Finished:
    time.sleep(after_s)
    return runner.run(task)
