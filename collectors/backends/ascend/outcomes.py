"""Ascend's tools print their errors and exit with 0, so a step is judged by its log and by what it left."""

import re
from pathlib import Path

from kernelscope.errors import CollectionError

from ...injection import check_hooks
from ...plan import Outcome
from ...worker.hooking import STATES
from .captures import from_msprof, from_torch_npu, processes_in, why_unfinished
from .machine import SOURCE_CANN

_NO_WORK = "Check that the program runs a kernel on the NPU."
_NO_CANN = re.compile(r"lib(ascend|hccl|acl|ge_|msprof)\w*\.so[.\d]*: cannot open shared object")
_CAUSES = {
    r"'?msprof'? command not found|set_env\.sh is sourced": f"torch_npu could not run msprof. {SOURCE_CANN}",
    r"cannot be parsed during the daemon process": "torch_npu does not parse captures in a daemon process.",
    r"profiler api is not effective": (
        "another profiler turned torch_npu's off. Unset PROFILING_MODE, and do not run under msprof."
    ),
}
_ERROR = re.compile(r"\[ERROR\](?: \[\d+\] profiler\.py:)? *(.+)")
_APP_FAILED = re.compile(r"An exception has occurred in process App(?:, return code: *(.*?)\.?\s*$)?", re.MULTILINE)


def check_torch_npu_pass(outcome: Outcome) -> None:
    _check_libraries(outcome)
    if outcome.status:
        return
    processes = processes_in(outcome.folder)
    if not processes and not (outcome.folder / STATES).exists():
        raise CollectionError(
            "the program was not seen to import torch_npu. If it uses the NPU in another way, or runs Python with "
            "-I, -E or -S, add --backend msprof."
        )
    if not processes:
        check_hooks(outcome.folder, "torch_npu")
        raise CollectionError(f"the program imported torch_npu, but did no NPU work. {_NO_WORK}")
    if not any(each.is_finished or each.lacks_group for each in processes):
        raise CollectionError(f"{processes[0].label}: {why_unfinished(processes[0])}")
    if any(each.is_finished for each in processes) and not any(outcome.folder.glob("captures/*")):
        raise _failure(outcome, "torch_npu's profiler wrote nothing. Remove any profiler of the program's own.")


def check_export(captured: Path, outcome: Outcome) -> None:
    _check_libraries(outcome)
    if outcome.status:
        raise _failure(outcome, "torch_npu could not parse its capture.")
    if all(each.lacks_group for each in processes_in(captured)):
        return
    found, faults = from_torch_npu(captured)
    if not found:
        is_parsed = any(captured.glob("captures/*/ASCEND_PROFILER_OUTPUT/*")) and not _ERROR.search(outcome.log)
        raise _failure(outcome, f"no kernel was recorded. {_NO_WORK}" if is_parsed else faults[0])


def check_msprof_pass(outcome: Outcome) -> None:
    _check_libraries(outcome)
    if failed := _APP_FAILED.search(outcome.log):
        reason = f" (msprof says: {failed[1][:100]})" if failed[1] else ""
        raise CollectionError(f"the program failed{reason}. Its output is in {outcome.folder}.")
    if "Failed to find profiling data" in outcome.log:
        raise CollectionError(f"the program did no NPU work. {_NO_WORK}")
    if outcome.status:
        if _ERROR.search(outcome.log):
            raise _failure(outcome, "msprof failed.")
        return
    found, faults = from_msprof(outcome.folder)
    if not found:
        raise _failure(outcome, faults[0] if faults else f"msprof recorded nothing. {_NO_WORK}")


def _check_libraries(outcome: Outcome) -> None:
    if (outcome.status or _APP_FAILED.search(outcome.log)) and _NO_CANN.search(outcome.log):
        raise CollectionError(f"CANN's libraries were not found. {SOURCE_CANN}")


def _failure(outcome: Outcome, otherwise: str) -> CollectionError:
    for pattern, cause in _CAUSES.items():
        if re.search(pattern, outcome.log):
            return CollectionError(cause)
    error = _ERROR.search(outcome.log)
    said = f' It printed "{error[1].strip()[:200]}".' if error else ""
    return CollectionError(f"{otherwise}{said} The log is in {outcome.folder}.")
