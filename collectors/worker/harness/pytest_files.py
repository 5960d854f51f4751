"""Runs the tests of a GEAK file."""

from __future__ import annotations

import importlib
import pickle
from pathlib import Path
from typing import Any

from ..seeds import seed_all
from .faults import Fault, watch_clocks
from .outputs import difference

_SAVERS = ("test_save_results", "test_save_performance_results")


class _Outcomes:
    """A pytest plug-in."""

    def __init__(self, is_timing: bool) -> None:
        self.tests: dict[str, str] = {}  # "" where it passed
        self.module: Any = None
        self._is_timing = is_timing

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        self.module = items[0].module if items else None
        if not self._is_timing:
            items[:] = [item for item in items if item.originalname not in ("test_performance", *_SAVERS)]

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.pytest_runtest_logreport(report)

    def pytest_runtest_logreport(self, report: Any) -> None:
        name = report.nodeid.rpartition(".py::")[2]
        lines = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
        outcome = "" if report.passed else "skipped" if report.skipped else (lines or ["failed"])[0][:200]
        self.tests[name] = self.tests.get(name) or outcome


def run_tests(request: dict[str, Any]) -> dict[str, Any]:
    pytest = importlib.import_module("pytest")
    file, is_timing = request["file"], request["is_timing"]
    outcomes, check_clocks = _Outcomes(is_timing), watch_clocks()
    targets = [f"{file}::test_performance", f"{file}::test_save_performance_results"] if is_timing else [file]
    seed_all(request["seed"])
    pytest.main(["-q", "-p", "no:cacheprovider", "-p", "no:xdist", *targets], plugins=[outcomes])
    check_clocks()
    if outcomes.module is None:
        raise Fault(next(filter(None, outcomes.tests.values()), "pytest finds no such tests in it"))
    recorded = dict(getattr(outcomes.module, "result_gold", None) or {})
    recorded.pop("_CALL_SUCCESS_", None)
    reply: dict[str, Any] = {"tests": outcomes.tests}
    if recorded and request.get("record"):
        Path(request["record"]).write_bytes(pickle.dumps(recorded))
    if request.get("recorded"):
        wanted = pickle.loads(Path(request["recorded"]).read_bytes())  # written by the reference's process
        reply["difference"] = difference(wanted, recorded)
    return reply
