"""Runs a benchmark suite's own harness on one kernel. A script: `harness.py REQUEST.json`, in the user's Python."""

from __future__ import annotations

import ast
import builtins
import copy
import importlib
import inspect
import json
import os
import pickle
import random
import sys
import traceback
import types
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

_CLOCKS = {
    "time": ("time", "time_ns", "perf_counter", "perf_counter_ns", "monotonic", "monotonic_ns"),
    "torch": ("allclose", "equal"),
    "torch.cuda": ("Event", "synchronize"),
    "torch.testing": ("assert_close",),
    "triton.testing": ("do_bench",),
}
_SAVERS = ("test_save_results", "test_save_performance_results")


class Fault(Exception):
    """Its message is the whole reason."""


def _watch_clocks() -> Callable[[], None]:
    """Return a check that the timing and comparison functions are still those of now."""
    kept = [
        (sys.modules[module], name, getattr(sys.modules[module], name, None))
        for module, names in _CLOCKS.items()
        if module in sys.modules
        for name in names
    ]

    def check() -> None:
        for module, name, original in kept:
            if getattr(module, name, None) is not original:
                raise Fault(f"it replaces {module.__name__}.{name}")

    return check


def _seed(seed: int) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def _described(error: BaseException) -> str:
    text = str(error) if isinstance(error, Fault) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())[:300]


def difference(want: Any, got: Any) -> str | None:
    """How an output departs from the reference's, if it does."""
    if isinstance(want, dict):
        if not isinstance(got, dict) or want.keys() - got.keys():
            return "some of its results are missing"
        return next(filter(None, (difference(want[key], got[key]) for key in want)), None)
    if isinstance(want, (list, tuple)):
        if not isinstance(got, (list, tuple)) or len(got) != len(want):
            return "it gives another number of values"
        return next(filter(None, map(difference, want, got)), None)
    if hasattr(want, "shape") and hasattr(want, "dtype"):
        return _array_difference(want, got)
    if isinstance(want, float) and isinstance(got, (int, float)):
        is_same = want == got or abs(want - got) <= 1e-3 * (1 + abs(want)) or (want != want and got != got)
    else:
        # Objects that have no equality of their own, such as launch handles, are not results.
        has_equality = any("__eq__" in vars(each) for each in type(want).__mro__[:-1])
        is_same = type(want) is type(got) and (not has_equality or want == got)
    return None if is_same else "its values differ from the reference's"


def _array_difference(want: Any, got: Any) -> str | None:
    if type(got) is not type(want):
        return f"it gives a {type(got).__name__}, not a {type(want).__name__}"
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return f"it gives {got.dtype} {list(got.shape)}, not {want.dtype} {list(want.shape)}"
    is_tensor = hasattr(want, "element_size")
    library = sys.modules["torch" if is_tensor else "numpy"]
    if "float" in str(want.dtype) or "complex" in str(want.dtype):
        is_narrow = (want.element_size() if is_tensor else want.itemsize) < 4
        if is_narrow and is_tensor:
            want, got = want.float(), got.float()
        tolerance = 1e-2 if is_narrow else 1e-3
        is_same = library.allclose(got, want, rtol=tolerance, atol=tolerance, equal_nan=True)
    else:
        is_same = (want == got).all()
    return None if is_same else "its values differ from the reference's"


def _configured(configure: Callable[..., Any]) -> Any:
    """Left to itself, a driver searches for minutes. These are the settings of the golden results."""
    return configure(warmup=100, rep=1000) if "rep" in inspect.signature(configure).parameters else configure()


class _Redirect(ast.NodeTransformer):
    """Points a driver's imports of its kernel, from whatever package, at the plain module name."""

    def __init__(self, op: str) -> None:
        self._op = op

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if (node.module or "").rpartition(".")[2] == self._op:
            node.module, node.level = self._op, 0
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "attr", None) == "get_do_bench_config" and not (node.args or node.keywords):
            return ast.Call(ast.Name("_configured", ast.Load()), [node.func], [])
        return self.generic_visit(node)


def _run_driver(request: dict[str, Any], side: dict[str, str], name: str) -> dict[str, Any]:
    op, before = request["op"], set(sys.modules)
    sys.path.insert(0, side["home"])
    kernel = sys.modules[op] = types.ModuleType(op)
    kernel.__file__ = side["kernel"]
    tree = ast.fix_missing_locations(_Redirect(op).visit(ast.parse(Path(request["driver"]).read_bytes())))
    names = {"__name__": name, "__file__": request["driver"], "_configured": _configured}
    exec(compile(Path(side["kernel"]).read_bytes(), side["kernel"], "exec", dont_inherit=True), vars(kernel))  # noqa: S102
    exec(compile(tree, request["driver"], "exec", dont_inherit=True), names)  # noqa: S102
    # The other side may have helper modules of the same names.
    for loaded in set(sys.modules) - before - {op}:
        if Path(str(getattr(sys.modules[loaded], "__dict__", {}).get("__file__"))).parent == Path(side["home"]):
            del sys.modules[loaded]
    return names


def time_driver(request: dict[str, Any]) -> dict[str, Any]:
    real_open, check_clocks = builtins.open, _watch_clocks()

    def open_here(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        """Drivers write their results to a folder on their author's machine."""
        caller = sys._getframe(1).f_code
        is_driver = caller.co_name == "run_benchmark" or caller.co_filename == request["driver"]
        if is_driver and "w" in mode and str(file).endswith(".json"):
            file = Path(request["folder"], Path(file).name)
        return real_open(file, mode, *args, **options)

    builtins.open = open_here
    sys.argv[:] = [request["driver"]]
    _seed(request["seed"])
    try:
        _run_driver(request, request["side"], "__main__")
    except SystemExit as stop:
        if stop.code:
            raise
    check_clocks()
    return {}


def _call(driver: Any, inputs: Any, seed: int) -> tuple[Any, Any]:
    """The output, and the inputs as the call left them, since many kernels write to an argument."""
    _seed(seed)
    placed = driver.to_cuda(copy.deepcopy(inputs))
    return driver.call_op(placed), placed


def check_driver(request: dict[str, Any]) -> dict[str, Any]:
    try:
        reference = _run_driver(request, request["reference"], "driver")["performance_metrics"]()
    except Exception as error:
        return {"unchecked": f"the reference cannot be loaded ({_described(error)})"}
    check_clocks = _watch_clocks()
    candidate = _run_driver(request, request["side"], "driver")["performance_metrics"]()
    compared, precisions = 0, set()
    for seed in (request["seed"], request["seed"] + 1):
        for driver in (candidate, reference):
            _seed(seed)
            driver.get_input_tensors()
        candidate.input_tensors = reference.input_tensors
        for at, inputs in enumerate(reference.input_tensors):
            try:
                want = _call(reference, inputs, seed)
                if difference(want, _call(reference, inputs, seed)):
                    continue  # the reference does not agree with itself
            except Exception:
                traceback.print_exc()
                continue
            output, placed = _call(candidate, inputs, seed)
            check_clocks()
            wrong = difference(want[0], output)
            if wrong or difference(want[1], placed):
                raise Fault(f"at size {at + 1}, {wrong or 'it does not leave its arguments as the reference does'}")
            compared += 1
            parts = placed if isinstance(placed, (list, tuple)) else [placed]
            precisions |= {str(part.dtype).rpartition(".")[2] for part in parts if hasattr(part, "dtype")}
    if not compared:
        return {"unchecked": "the reference fails, or varies from call to call, at every size"}
    return {"dtypes": sorted(precisions), "skipped": len(reference.input_tensors) - compared // 2}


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
    outcomes, check_clocks = _Outcomes(is_timing), _watch_clocks()
    targets = [f"{file}::test_performance", f"{file}::test_save_performance_results"] if is_timing else [file]
    _seed(request["seed"])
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


def _prepare(request: dict[str, Any]) -> None:
    os.chdir(request["folder"])
    sys.path[:1] = request["path"]
    for library in request["libraries"]:
        with suppress(ImportError):
            importlib.import_module(library)
    kind = request["device"].partition(":")[0]
    if kind != "cpu":
        importlib.import_module("torch_npu" if kind == "npu" else "torch")
        getattr(sys.modules["torch"], kind).set_device(request["device"])


def main(asked: Path) -> None:
    request = json.loads(asked.read_bytes())
    try:
        _prepare(request)
        reply = {each.__name__: each for each in (time_driver, check_driver, run_tests)}[request["action"]](request)
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        reply = {"failure": _described(error)}
    Path(request["reply"]).write_text(json.dumps(reply), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
