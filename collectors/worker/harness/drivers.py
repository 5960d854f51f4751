"""Checks and times a kernel with its TritonBench driver."""

from __future__ import annotations

import ast
import builtins
import copy
import inspect
import sys
import traceback
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..seeds import seed_all
from .faults import Fault, described, watch_clocks
from .outputs import difference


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
    real_open, check_clocks = builtins.open, watch_clocks()

    def open_here(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        """Drivers write their results to a folder on their author's machine."""
        caller = sys._getframe(1).f_code
        is_driver = caller.co_name == "run_benchmark" or caller.co_filename == request["driver"]
        if is_driver and "w" in mode and str(file).endswith(".json"):
            file = Path(request["folder"], Path(file).name)
        return real_open(file, mode, *args, **options)

    builtins.open = open_here
    sys.argv[:] = [request["driver"]]
    seed_all(request["seed"])
    try:
        _run_driver(request, request["side"], "__main__")
    except SystemExit as stop:
        if stop.code:
            raise
    check_clocks()
    return {}


def _call(driver: Any, inputs: Any, seed: int) -> tuple[Any, Any]:
    """The output, and the inputs as the call left them, since many kernels write to an argument."""
    seed_all(seed)
    placed = driver.to_cuda(copy.deepcopy(inputs))
    return driver.call_op(placed), placed


def check_driver(request: dict[str, Any]) -> dict[str, Any]:
    try:
        reference = _run_driver(request, request["reference"], "driver")["performance_metrics"]()
    except Exception as error:
        return {"unchecked": f"the reference cannot be loaded ({described(error)})"}
    check_clocks = watch_clocks()
    candidate = _run_driver(request, request["side"], "driver")["performance_metrics"]()
    compared, precisions = 0, set()
    for seed in (request["seed"], request["seed"] + 1):
        for driver in (candidate, reference):
            seed_all(seed)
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
