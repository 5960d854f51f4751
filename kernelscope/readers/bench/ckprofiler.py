"""Logs of Composable Kernel's ckProfiler and examples, with or without the header of its CI scripts."""

import re
from dataclasses import dataclass, field

from ...model import Device, Machine, Params, Provenance
from ..text import InputFile
from . import ck_problems
from .documents import content, stem
from .results import Report, Result, Timing, figures, number, texts, work_of

_NUMBER = r"[-+]?(?:\d[\d.]*(?:e[-+]?\d+)?|inf|nan)"
_FIGURES = rf"(?P<ms>{_NUMBER}) ms, +(?:(?P<tflops>{_NUMBER}) TFlops, +)?(?P<gbps>{_NUMBER}) GB/s,? *(?P<kernel>.*)"
_INSTANCE = re.compile(rf"\bPerf: +{_FIGURES}")
_BEST = re.compile(rf"Best [Pp]erf(?: for (?P<problem>.*?)[:,]|:| =) +{_FIGURES}")
_BLOCK_START = "Best configuration parameters"
_BLOCK_LINE = re.compile(r"\b(name|avg_time|tflops|GB/s): *(.*)")
_BLOCK_KEYS = {"name": "kernel", "avg_time": "ms", "tflops": "tflops", "GB/s": "gbps"}
_COMMAND = re.compile(r"ckProfiler +([a-z]\w+)((?: +[-\d][\d,.-]*)+) *(?:$|[|>])")
_WINNING_SETTING = re.compile(r",? *(KBatch|SplitK)[ =]+-?\d+\s*$")
_SIGN = re.compile(rb"[Pp]erf\b[^\n\"]{0,400} ms, [^\n\"]{0,80} GB/s|Best configuration parameters:\s*[\r\n].*name:")
_DTYPES = {"f16": "fp16", "bf16": "bf16", "f32": "fp32", "f64": "fp64", "int8": "int8"}
_NEVER_MS = 1e30  # the search for the best time starts from the largest float


@dataclass
class _Problem:
    """What is printed from the start of one problem to its Best line."""

    command: tuple[str, str] | None = None
    tensors: Params = field(default_factory=dict)
    instances: list[dict[str, str]] = field(default_factory=list)
    best: dict[str, str] | None = None


def recognises(file: InputFile) -> bool:
    return b"GB/s" in file.head and b"\0" not in file.head[:1000] and bool(_SIGN.search(_spaced(file.head)))


def _spaced(head: bytes) -> bytes:
    """A log copied from a CI server's page has no-break spaces."""
    return head.replace("\xa0".encode(), b" ")


def parse(file: InputFile) -> Report:
    log = content(file)
    problems = _problems(file, log)
    report = _header(log)
    kernels = {each.get("kernel", "") for problem in problems for each in (*problem.instances, problem.best or {})}
    commands = {problem.command[0] for problem in problems if problem.command}
    usual = (
        commands.pop() if len(commands) == 1 else ck_problems.operation_mentioned([stem(file.path), *sorted(kernels)])
    )
    for position, problem in enumerate(problems, 1):
        result = _result(problem, usual)
        if not result.params:
            result.params = {"position": position}
            report.warnings.append("Results that do not state their problem are matched by position in the log.")
        if problem.best is None and result.timings:
            report.warnings.append(f"{file.path.name}: a problem has no Best line; its fastest instance is shown.")
        report.results.append(result)
    if re.search(r"Incorrect results|\] != ref\[", log):
        report.warnings.append(f"{file.path.name}: an instance gave wrong results, and it may be the one shown.")
    return report


def _header(log: str) -> Report:
    def last(pattern: str) -> str | None:
        found = re.findall(pattern, log)
        return found[-1] if found else None

    # rocminfo lists the CPUs first, so the last count is a GPU's.
    units, arch = last(r"Compute Unit: +(\d+)"), last(r"GPU_arch:.*?\b(gfx\w+)")
    tools = texts(hip=last(r"HIP version: +(\S+)"), rocm=last(r"InstalledDir: +\S*?rocm-(\d[\d.]*)"))
    return Report(
        [],
        Device(vendor="amd", arch=arch, figures=figures(compute_units=units)),
        Provenance(branch=last(r"(?:On branch|Branch name:) +(\S+)"), tools=tools),
        machine=Machine(last(r"Node name: +(\S+)"), last(r"Environment type: +(\S(?:.*\S)?)")),
    )


def _problems(file: InputFile, log: str) -> list[_Problem]:
    problems = [_Problem()]
    block: dict[str, str] | None = None

    def current(is_over: object = False) -> _Problem:
        if is_over or problems[-1].best is not None:
            problems.append(_Problem())
        return problems[-1]

    lines = log.split("\n")
    for at, line in enumerate(lines, 1):
        last = problems[-1]
        if block is not None and (entry := _BLOCK_LINE.search(line)):
            block[_BLOCK_KEYS[entry[1]]] = entry[2] if entry[1] == "name" else entry[2].partition(",")[0]
            if entry[1] == "GB/s":
                current().best, block = block, None
        elif _BLOCK_START in line:
            block = {}
        elif best := _BEST.search(line):
            current().best = best.groupdict("")
        elif re.search(r"Best [Pp]erf\b.*[:=]", line):
            if at == len(lines):
                raise file.cut_off("its last Best line does not end")
            raise file.fault(f"line {at} is a Best line without a time and a rate. Check that the log is whole.")
        elif instance := _INSTANCE.search(line):
            current().instances.append(instance.groupdict(""))
        elif command := _COMMAND.search(line):
            current(last.instances or last.tensors or last.command).command = command[1], command[2].strip()
        elif "lengths {" in line and (tensors := ck_problems.tensors(line)):
            current(last.instances or tensors.keys() & last.tensors.keys()).tensors |= tensors
        elif re.search(r"\bfound \d+ instances", line):
            current(last.instances)
    if block is not None:
        raise file.cut_off("its last result does not end")
    return [problem for problem in problems if problem != _Problem()]


def _result(problem: _Problem, usual_operation: str) -> Result:
    timed = [each for each in problem.instances if number(each["ms"]) > 0]
    shown = problem.best or min(timed or problem.instances, key=lambda each: number(each["ms"]), default={})
    stated = shown.get("problem", "")
    params = ck_problems.stated(stated) or problem.tensors
    name = ck_problems.operation_stated(stated, shown.get("kernel", ""))
    result = Result(name or (problem.command[0] if problem.command else usual_operation), params)
    if problem.command and not params:
        result.params = {"arguments": problem.command[1]}
    result.kernel = _WINNING_SETTING.sub("", shown.get("kernel", "")).strip()
    time_ms = number(shown.get("ms"))
    if not shown:
        return result.without_time("failed", "the log has no result for this problem")
    if not 0 < time_ms < _NEVER_MS:
        if result.kernel or problem.instances:
            return result.without_time("skipped", "not timed: the kernel ran with timing off")
        return result.without_time("failed", "no instance supports this problem")
    # The stated type is the output's. Only plain gemm is known to compute in it.
    if result.name == "gemm" and re.search("Xdl|Wmma", result.kernel) and params.get("dtype") in _DTYPES:
        result.work = f"matrix_{_DTYPES[str(params['dtype'])]}"
    work = work_of(time_ms * 1e6, number(shown.get("tflops")) * 1e12, number(shown.get("gbps")) * 1e9)
    return result.timed([Timing(time_ms * 1e6, columns=work)])
