"""One round of one case: the sides take turns, and a side that fails leaves the other to finish."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random

from kernelscope.errors import KernelscopeError
from kernelscope.model import Run

from .baseline import Checkout, environment
from .machines import local_devices
from .results import without_launches
from .runner import CaseRunner, Sampler, scratch_folder
from .task import Finished, Task


@dataclass(frozen=True, eq=False)
class Side:
    name: str  # of its run folder
    checkout: Checkout
    runner: CaseRunner
    tasks: dict[str, Task]  # by id
    roots: tuple[str, ...] = ()  # see `CaseRunner.sampler`


def sides_of(
    base: Checkout, ours: Checkout, cases: Collection[str], device: str, pythons: tuple[str, str]
) -> tuple[Side, Side]:
    """`pythons` are the baseline's and ours."""

    def tasks(checkout: Checkout) -> dict[str, Task]:
        return {item.task.id: item.task for item in checkout.suite.items if item.task.id in cases}

    device = local_devices(pythons[1])[0] if device == "auto" else device
    runner = CaseRunner(device, pythons[0], environment(base, ours, Path.cwd()), environment(base, ours, ours.folder))
    roots = () if base.root == ours.root else (str(ours.root), str(base.root))
    new = Side("new", ours, CaseRunner(device, pythons[1]), tasks(ours))
    return Side("base", base, runner, tasks(base), roots), new


def take_turns(sides: Sequence[Side], case: str, random: Random, *, with_captures: bool) -> dict[Side, Finished]:
    ended: dict[Side, Finished] = {}
    samplers: dict[Side, Sampler] = {}
    runs: dict[Side, Run] = {}

    def shuffled() -> list[Side]:
        running = [side for side in sides if side not in ended]
        return random.sample(running, len(running))

    @contextmanager
    def failing_alone(side: Side) -> Iterator[None]:
        try:
            yield
        except (KernelscopeError, OSError) as fault:
            task = side.tasks[case]
            ended[side] = Finished(task, without_launches(task, "failed", str(fault)))

    for side in sides:
        if skipped := side.runner.if_skipped(side.tasks[case]):
            ended[side] = Finished(side.tasks[case], skipped)
    with ExitStack() as stack:
        scratch = {side: stack.enter_context(scratch_folder()) for side in sides}
        for side in shuffled():
            with failing_alone(side):
                samplers[side] = side.runner.sampler(side.tasks[case], scratch[side], side.roots)
        wants_more = True
        while wants_more:
            wants_more = False
            for side in shuffled():
                with failing_alone(side):
                    wants_more |= not samplers[side].sample()
        for side in shuffled():
            with failing_alone(side):
                runs[side] = samplers[side].finish()
        for side in shuffled():
            task, run = side.tasks[case], runs[side]
            with failing_alone(side):
                ended[side] = (
                    side.runner.with_captures(task, run, scratch[side]) if with_captures else Finished(task, run)
                )
    return {side: ended[side] for side in sides}
