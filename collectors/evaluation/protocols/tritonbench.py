"""TritonBench's layout: `<op>.py` is timed by the driver `<op>_perf.py`, against a kernel or golden results."""

from functools import partial
from pathlib import Path
from typing import Any

from ..assessment import Assessment, Options
from ..harnesses import (
    Results,
    files_in,
    matched,
    notes_on,
    place,
    precision_of,
    read_results,
    run_harness,
    source_of,
    take_turns,
)

NAME = "TritonBench"
_DRIVER = "_perf.py"
_FORMAT = "tritonbench"


def problems(candidates: Path, reference: Path) -> list[str]:
    drivers = (path for path in files_in(reference, candidates) if path.name.endswith(_DRIVER))
    return sorted({path.name.removesuffix(_DRIVER) for path in drivers if "performance_metrics" in source_of(path)})


def assess(name: str, options: Options) -> Assessment:
    files = {path.name: path for path in reversed(list(files_in(options.reference, options.candidates)))}
    driver, kernel, golden = files[name + _DRIVER], files.get(f"{name}.py"), files.get(f"{name}.json")
    stored = [read_results([golden], _FORMAT)] if golden else []
    candidate = options.candidates / f"{name}.py"

    def failed(reason: str) -> Assessment:
        return Assessment(name, False, reason, matched(stored, [Results(failure=reason)]))

    def run(action: str, kernel: Path, folder: Path, **more: Any) -> dict[str, Any]:
        source = source_of(driver)
        copy = place(source, folder / driver.name)
        path = [str(folder), str(driver.parent), str(driver.parent.parent), str(options.reference)]
        side = _side(kernel, folder)
        return run_harness(action, folder, options, source, op=name, driver=copy, side=side, path=path, **more)

    def time(side: str, kernel: Path, number: int) -> Results:
        folder = options.scratch / name / f"{side}{number}"
        failure = run("time_driver", kernel, folder).get("failure")
        return Results(failure=failure) if failure else read_results(sorted(folder.rglob("*.json")), _FORMAT)

    if not candidate.is_file():
        return failed(f"there is no candidate {candidate.name}")
    check: dict[str, Any] = {"unchecked": "there is no reference kernel"}
    if kernel:
        folder = options.scratch / name / "check"
        check = run("check_driver", candidate, folder, reference=_side(kernel, folder / "reference"))
    if "failure" in check:
        return failed(check["failure"])

    is_checked = "unchecked" not in check
    reference = partial(time, "reference", kernel) if kernel and (is_checked or not golden) else None
    base, new = take_turns(reference, partial(time, "candidate", candidate), options.rounds)
    sizes = matched(base or stored, new, precision_of(check.get("dtypes", ())))
    notes = notes_on(base or stored, new, sizes)
    if not is_checked:
        notes.append(f"its output is unchecked: {check['unchecked']}")
    elif check["skipped"]:
        notes.append(f"its output is unchecked at {check['skipped']} of its sizes, where the reference fails or varies")
    failure = new[-1].failure
    return Assessment(name, False if failure else is_checked or None, failure, sizes, notes)


def _side(kernel: Path, folder: Path) -> dict[str, str]:
    """The copy that runs, and the folder that its own imports come from."""
    return {"kernel": place(source_of(kernel), folder / kernel.name), "home": str(kernel.parent)}
