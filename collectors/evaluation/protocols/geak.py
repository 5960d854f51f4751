"""GEAK's layout: one pytest file holds a kernel, its correctness tests and `test_performance`."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..assessment import Assessment, Options
from ..harnesses import Results, files_in, matched, notes_on, place, read_results, run_harness, source_of, take_turns

NAME = "GEAK"
_FORMAT = "geak"
_TIMING_TEST = re.compile(r"^def test_performance\(", re.MULTILINE)
_DIVIDER = re.compile(r"^#{100,}[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class _Problem:
    candidate: Path | None
    reference: Path | None
    golden: Path | None


def problems(candidates: Path, reference: Path) -> list[str]:
    return sorted(_problems(candidates, reference))


def _problems(candidates: Path, reference: Path) -> dict[str, _Problem]:
    files = list(files_in(reference, candidates))[::-1]
    references = {path.name: path for path in files if path.suffix == ".py" and _TIMING_TEST.search(source_of(path))}
    goldens = {path.stem: path for path in files if path.suffix == ".json" and _is_result(path)}
    offered = {path.name: path for path in sorted(candidates.glob("*.py")) if path.is_file()}
    tests = {name: path for name, path in offered.items() if _TIMING_TEST.search(source_of(path))}
    found: dict[str, _Problem] = {}
    for file, path in (tests | references).items() if references or goldens else ():
        # The name of the result file is chosen inside the test.
        words = re.findall(r"""["']([\w-]+?)(?:\.json)?["']""", source_of(path))
        named = next((word for word in (*words, path.stem) if word in goldens and word not in found), None)
        found[named or path.stem] = _Problem(offered.get(file), references.get(file), goldens.get(named or ""))
    if found and not references:
        found |= {name: _Problem(None, None, path) for name, path in goldens.items() if name not in found}
    return found


def _is_result(path: Path) -> bool:
    return re.match(r'\s*\[\s*\{.*?"params"', source_of(path)[:4096], re.DOTALL) is not None


def assess(name: str, options: Options) -> Assessment:
    problem = _problems(options.candidates, options.reference)[name]
    stored = [read_results([problem.golden], _FORMAT)] if problem.golden else []

    def failed(reason: str) -> Assessment:
        return Assessment(name, False, reason, matched(stored, [Results(failure=reason)]))

    def run(file: Path, source: str, step: str, **more: Any) -> dict[str, Any]:
        folder = options.scratch / name / step
        # Without a file of its own, pytest would take the settings and conftest.py of the folders above.
        place("[pytest]\n", folder / "pytest.ini")
        if (shared := (problem.reference or file).with_name("conftest.py")).is_file():
            place(source_of(shared), folder / shared.name)
        place(source, folder / file.name)
        path = [str(folder), str(file.parent), str(options.reference)]
        return run_harness("run_tests", folder, options, source, file=file.name, path=path, **more)

    def time(side: str, file: Path, source: str, number: int) -> Results:
        reply = run(file, source, f"{side}{number}", is_timing=True)
        if "failure" in reply:
            return Results(failure=reply["failure"])
        # PERF_OUTPUT_DIR is this folder, and most tests ignore it for perf/ inside.
        written = {path.name: path for path in sorted((options.scratch / name / f"{side}{number}").rglob("*.json"))}
        errors = (error for error in reply["tests"].values() if error not in ("", "skipped"))
        results = read_results(list(written.values()), _FORMAT)
        return Results(failure=next(errors, results.failure)) if results.failure else results

    if problem.candidate is None:
        return failed("there is no candidate for it")
    source, reference, wanted = source_of(problem.candidate), None, None
    record = options.scratch / name / "recorded.pickle"
    if problem.reference:
        original = source_of(problem.reference)
        source = _under_tests_of(original, source)
        wanted = run(problem.reference, original, "check_reference", is_timing=False, record=str(record)).get("tests")
        if wanted is not None or not stored:
            reference = partial(time, "reference", problem.reference, original)
    is_compared = record.is_file()
    reply = run(problem.candidate, source, "check", is_timing=False, recorded=str(record) if is_compared else None)
    record.unlink(missing_ok=True)
    if failure := reply.get("failure") or _failed_test(wanted, reply["tests"]) or reply.get("difference"):
        return failed(failure)

    base, new = take_turns(reference, partial(time, "candidate", problem.candidate, source), options.rounds)
    sizes = matched(base or stored, new)
    notes = notes_on(base or stored, new, sizes)
    # Some files only record their outputs, so that passing proves nothing.
    is_checked = "" in reply["tests"].values() and (is_compared or "assert" in source)
    if not is_checked:
        notes.append("its output is unchecked: no test that checks it has passed")
    failure = new[-1].failure
    return Assessment(name, False if failure else is_checked or None, failure, sizes, notes)


def _under_tests_of(reference: str, candidate: str) -> str:
    """A candidate must not choose its own tests."""
    divider = _DIVIDER.search(reference)
    if divider is None or not _TIMING_TEST.search(reference, divider.end()):
        return candidate
    return f"{_DIVIDER.split(candidate)[0]}\n{reference[divider.start() :]}"


def _failed_test(wanted: dict[str, str] | None, tests: dict[str, str]) -> str | None:
    """Outcomes are "" for a pass. A test that the reference does not pass either is not held against the candidate."""
    required = [name for name, outcome in (wanted or {}).items() if not outcome]
    required += [name for name, outcome in tests.items() if name not in (wanted or {}) and outcome != "skipped"]
    return next((f"{name}: {outcome}" for name in required if (outcome := tests.get(name, "is missing"))), None)
