"""What Nsight Compute knows of a launch, whichever file it came from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isclose, nan

from ...model.run import Cell

DURATION = "gpu__time_duration.sum"


@dataclass
class Result:
    id: int
    kernel: str
    process: str = ""
    device: str = ""
    stream: str = ""
    device_name: str = ""
    metrics: dict[str, float] = field(default_factory=dict)  # in base units
    units: dict[str, str] = field(default_factory=dict)  # may be shared by the results of a file
    rules: list[list[Cell]] = field(default_factory=list)
    source: list[list[Cell]] = field(default_factory=list)

    def complete_from(self, other: "Result") -> None:
        self.metrics = other.metrics | self.metrics
        self.units = other.units | self.units
        self.rules = self.rules or other.rules


@dataclass
class Profile:
    results: list[Result]
    warnings: list[str] = field(default_factory=list)

    def add_rules(self, details: "Profile") -> None:
        """Only the details page has the advice."""
        rules = {(result.process, result.id): result.rules for result in details.results}
        for result in self.results:
            result.rules = result.rules or rules.get((result.process, result.id), [])

    def covers(self, other: "Profile") -> bool:
        """Whether the other is an export of this one. Process ids alone repeat, above all in containers."""
        ours = {(result.process, result.id): result for result in self.results}
        return all(_agree(ours.get((theirs.process, theirs.id)), theirs) for theirs in other.results)

    def by_process(self) -> list["Profile"]:
        """One profile a process. Runs that were joined to gather different metrics of the same launches are one."""
        groups: dict[tuple[str, int], list[Result]] = {}
        uses: Counter[tuple[str, int]] = Counter()
        for result in self.results:
            uses[result.process, result.id] += 1
            groups.setdefault((result.process, uses[result.process, result.id]), []).append(result)
        parts: list[Profile] = []
        for group in groups.values():
            earlier = next((part for part in parts if _is_further_pass(part.results, group)), None)
            if earlier is None:
                parts.append(Profile(group, list(self.warnings)))
                continue
            for ours, theirs in zip(earlier.results, group, strict=True):
                ours.complete_from(theirs)
            note = "The file joins runs that measured different metrics. Their launches are matched by ID."
            earlier.warnings = list(dict.fromkeys([*earlier.warnings, note]))
        return parts or [self]


def _is_further_pass(first: Sequence[Result], second: Sequence[Result]) -> bool:
    same_launches = [(each.id, each.kernel) for each in first] == [(each.id, each.kernel) for each in second]
    return same_launches and not second[0].metrics.keys() <= first[0].metrics.keys()


def _agree(ours: Result | None, theirs: Result) -> bool:
    if ours is None:
        return False
    # Cycles are printed in full, and differ between any two runs. Times may be scaled and rounded.
    for name, tolerance in (("gpc__cycles_elapsed.max", 0.0), ("sm__cycles_elapsed.avg", 0.0), (DURATION, 0.006)):
        one, other = ours.metrics.get(name, nan), theirs.metrics.get(name, nan)
        if one > 0 and other > 0 and not isclose(one, other, rel_tol=tolerance, abs_tol=0.01):
            return False
    return True
