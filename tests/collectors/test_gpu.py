"""On a real accelerator: `pytest -m gpu`."""

import sys
from statistics import median
from time import perf_counter_ns

import pytest

from kernelscope.collectors import operators, worker_client
from kernelscope.collectors.worker.job import Budget
from kernelscope.readers import read_runs

pytestmark = pytest.mark.gpu

SCRIPT = """
import torch
if "{device}".startswith("npu"):
    import torch_npu
a = torch.ones(2048, 2048, dtype=torch.float16).to("{device}")
for _ in range(7):
    b = a @ a
b.cpu()
"""


@pytest.fixture(scope="module", autouse=True)
def device():
    pytest.importorskip("torch")
    found = worker_client.describe("auto", sys.executable)
    if found.vendor == "cpu":
        pytest.skip(f"torch {found.torch} sees no accelerator")
    return found.device


def test_collect_finds_each_launch_of_a_script(cli, device, tmp_path):
    script = tmp_path / "products.py"
    script.write_text(SCRIPT.format(device=device))
    outcome = cli("collect", "-o", tmp_path / "run", "--set", "quick", "--", sys.executable, script)
    assert outcome.status == 0, outcome.err
    (run,) = read_runs(tmp_path / "run")
    assert run.device.vendor in ("amd", "nvidia", "ascend")
    # Seven products of 17 GFLOP each, and no device does 10 PFLOP/s in fp16.
    assert (run.launches.duration_ns > 2 * 2048**3 / 1e7).sum() >= 7


def test_calibrated_roofs_are_near_the_published_ones(cli, device):
    document = cli("calibrate", "--device", device, "--format", "json").json()
    ratios = {row["roof"]: row["ratio"] for row in document["roofs"]}
    assert document["stored"]
    assert not document["warnings"]
    for key in ("dram", "matrix_fp16" if "matrix_fp16" in ratios else "vector_fp32"):
        assert ratios[key] is None or 0.3 < ratios[key] <= 1.03


def test_the_self_test_passes(cli):
    outcome = cli("doctor", "--self-test")
    assert outcome.status == 0, outcome.out + outcome.err


def test_events_agree_with_the_host_s_clock_and_grow_with_the_work(device):
    import torch

    from kernelscope.collectors.worker.devices import open_target

    jobs = [operators.square_matmul(size, "float16").job for size in (4096, 8192)]
    budget = Budget(rounds=1, warm_up_s=0.2, sample_s=0.5, min_samples=5, max_samples=50)
    reply = worker_client.time_jobs(device, sys.executable, jobs, budget, ring_bytes=1 << 20)
    small, large = (median(each.durations) for each in reply.timings)
    assert 5 < large / small < 12

    open_target(device)
    module = getattr(torch, device.partition(":")[0])
    a = torch.empty(8192, 8192).uniform_(-1, 1).half().to(device)
    for _ in range(2):  # the first round warms up
        module.synchronize()
        start = perf_counter_ns()
        for _ in range(20):
            torch.mm(a, a)
        module.synchronize()
    assert large == pytest.approx((perf_counter_ns() - start) / 20, rel=0.3)
