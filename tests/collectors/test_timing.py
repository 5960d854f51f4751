"""Sampling and roofs, on a synthetic clock and synthetic timings."""

from itertools import cycle

import pytest

from kernelscope.collectors import operators, roofs
from kernelscope.collectors.host import Host
from kernelscope.collectors.roofs import MIB, Measured
from kernelscope.collectors.worker.job import Budget, Timing
from kernelscope.collectors.worker.timing import take_turn


def turn(durations, faults=(0,), **budget):
    now, paged, durations, faults = [0], [0], cycle(durations), cycle(faults)

    def call():
        now[0] += next(durations)
        paged[0] += next(faults)

    def prepare():
        now[0] += 7
        return call

    settings = {"rounds": 1, "warm_up_s": 0, "sample_s": 1, "min_samples": 3, "max_samples": 50, **budget}
    return take_turn(prepare, Budget(**settings), lambda: now[0], lambda: paged[0])


def test_neither_warm_up_nor_preparation_is_timed():
    assert turn([900, 10, 20, 30], sample_s=0) == [(914, 10), (931, 20), (958, 30)]
    assert turn([93], warm_up_s=1e-6)[0][0] == 1007


def test_sampling_ends_when_stable_or_out_of_budget():
    assert len(turn([100])) == 10
    assert len(turn([100, 200])) == 50
    assert len(turn([93, 193], sample_s=3e-6)) == 20


def test_a_call_that_pages_memory_in_is_taken_again_while_the_budget_lasts():
    assert {duration for _, duration in turn([10, 500], faults=[0, 2000])} == {10}
    assert len(turn([500], faults=[2000], sample_s=1e-5)) == 3


def measured(benchmark, *turns):
    return Measured(benchmark, Timing([[(0, duration) for duration in each] for each in turns]))


def test_roofs_are_the_best_of_all_kernels():
    found = roofs.best_roofs(
        [
            measured(operators.matmul(10, 10, 10, cold=False), [4, 2]),
            measured(operators.matmul(10, 10, 10, "float64", cold=False), [8]),
            measured(operators.copy(100), [400]),
            measured(operators.fill(100), [100]),
            Measured(operators.copy(1), Timing(failure="out of memory")),
        ],
        ring_bytes=400,
    )
    assert found == pytest.approx({"vector_fp32": 1000e9, "vector_fp64": 250e9, "dram": 4e9})


def test_a_first_call_absorbed_by_the_cache_does_not_set_the_memory_roof():
    fill = measured(operators.fill(100), [10, 100, 900], [10])
    assert roofs.best_roofs([fill], ring_bytes=800) == pytest.approx({"dram": 4e9})


@pytest.mark.parametrize(
    ("cache", "free", "ring"), [(8, None, 128), (64, 9000, 256), (None, None, 256), (960, None, 1024), (64, 600, 100)]
)
def test_the_ring_follows_the_cache_within_bounds(cache, free, ring):
    host = Host(None, None, 2, {3: cache * MIB} if cache else {}, free and free * MIB)
    assert roofs.ring_size(host) == ring * MIB
