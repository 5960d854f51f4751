"""The worker's accelerator paths, against a fake device module. Tensors stay on the CPU."""

import json
from dataclasses import asdict, replace
from types import SimpleNamespace

import pytest

from kernelscope.collectors import operators
from kernelscope.collectors.worker.job import Budget, job_from

torch = pytest.importorskip("torch")

from kernelscope.collectors.worker import devices, runner  # noqa: E402

FEW = Budget(rounds=1, warm_up_s=0, sample_s=0, min_samples=2, max_samples=2)


class FakeModule:
    def __init__(self, log, *, sleeps=True, **properties):
        self.log, self.index, self.matmul = log, 0, SimpleNamespace(allow_hf32=True)
        self.conv = SimpleNamespace(allow_hf32=True)
        self.get_device_properties = lambda index: SimpleNamespace(name="Synthetic", total_memory=64, **properties)
        if sleeps:
            self._sleep = lambda cycles: log.append("hold")

    def Event(self, *, enable_timing):
        def elapsed_time(other):
            assert enable_timing
            assert self.log[-1] == "synchronize"
            return 0.25

        return SimpleNamespace(record=lambda: self.log.append("record"), elapsed_time=elapsed_time)

    def synchronize(self):
        self.log.append("synchronize")

    def is_available(self):
        return True

    def device_count(self):
        return 2

    def set_device(self, index):
        self.index = index

    def current_device(self):
        return self.index


def timed(*jobs, target=None):
    return runner.time_jobs(jobs, FEW, threads=1, ring_bytes=1 << 16, on_turn=lambda *_: None, target=target)


def test_events_time_each_call_behind_a_busy_stream(monkeypatch):
    log, flags = [], torch.backends.cuda.matmul
    monkeypatch.setitem(runner.CALLS, "matmul", lambda *_: log.append(f"tf32 {flags.allow_tf32}"))
    jobs = [operators.square_matmul(4, "float32", tf32=each).job for each in (True, False)]
    timings = timed(*jobs, target=devices.Target("cpu", FakeModule(log)))
    assert [each.durations for each in timings] == [[250_000] * 2] * 2
    rounded, exact = (["hold", "record", f"tf32 {each}", "record", "synchronize"] for each in (True, False))
    assert log == rounded * 3 + exact * 3


def test_a_device_that_cannot_sleep_is_held_by_other_work(monkeypatch):
    log = []
    monkeypatch.setattr(torch, "mm", lambda *_, out: log.append("work"))
    devices.Target("cpu", FakeModule(log, sleeps=False)).timer(lambda: log.append("call"))
    assert log[-5:] == ["work", "record", "call", "record", "synchronize"]


@pytest.mark.parametrize("device", ["cuda:0", "npu:0"])
def test_float32_products_and_convolutions_are_not_rounded(device):
    module = FakeModule([])

    def flags():
        if device == "npu:0":
            return [module.matmul.allow_hf32, module.conv.allow_hf32]
        return [torch.backends.cuda.matmul.allow_tf32, torch.backends.cudnn.allow_tf32]

    before = flags()
    with devices.Target(device, module).rounding(tf32=False):
        assert flags() == [False, False]
    assert flags() == before


@pytest.mark.parametrize(
    ("kind", "hip", "properties", "described"),
    [
        ("cuda", None, {"major": 9, "minor": 0, "multi_processor_count": 132}, ("nvidia", "sm_90", 132)),
        ("cuda", "6.2", {"gcnArchName": "gfx942:xnack-", "multi_processor_count": 304}, ("amd", "gfx942", 304)),
        ("cuda", "6.2", {"gcnArchName": "gfx1100", "multi_processor_count": 48}, ("amd", "gfx1100", 96)),
        ("npu", None, {"cube_core_num": 20}, ("ascend", None, 20)),
        ("npu", None, {}, ("ascend", None, None)),
    ],
)
def test_a_number_picks_whichever_accelerator_there_is(monkeypatch, kind, hip, properties, described):
    module = FakeModule([], **properties)
    monkeypatch.setattr(devices, "_module_of", {kind: module}.get)
    monkeypatch.setattr(torch.version, "hip", hip)
    found = devices.open_target("1").describe()
    assert (found["device"], module.index) == (f"{kind}:1", 1)
    assert (found["vendor"], found["arch"], found["figures"].get("compute_units")) == described
    assert devices.open_target("auto").device == f"{kind}:0"
    with pytest.raises(LookupError, match="sees 2"):
        devices.open_target(f"{kind}:2")


def test_only_auto_falls_back_to_the_cpu(monkeypatch):
    monkeypatch.setattr(devices, "_module_of", {}.get)
    assert devices.open_target("auto").device == "cpu"
    with pytest.raises(LookupError, match="no accelerator"):
        devices.open_target("0")


def test_a_slow_pilot_or_an_unknown_type_leaves_only_its_own_job_out():
    job = operators.square_matmul(32, "int8").job
    slow, quick = (replace(job, pilot=job, pilot_limit_s=limit) for limit in (0, 60))
    assert job_from(json.loads(json.dumps(asdict(quick)))) == quick
    left_out, unknown, kept = timed(slow, operators.square_matmul(4, "float99").job, quick)
    assert "emulated" in left_out.failure
    assert "float99" in unknown.failure
    assert (kept.failure, len(kept.samples)) == (None, 2)
