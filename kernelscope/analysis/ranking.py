"""Every kernel among some launches, ranked and judged. Picking kernels afterwards costs nothing."""

import numpy as np

from ..metrics.scope import Scope
from ..metrics.subject import Subject
from ..model import Ints
from ..progress import advance, begin
from ..result import Kernel
from .findings import KernelScope, add_findings
from .grouping import group
from .selection import Selection, select_launches
from .verdict import judge


class Ranking:
    def __init__(self, subject: Subject, selection: Selection, rows: Ints | None = None) -> None:
        """`rows` stands in for the selection's filters."""
        begin("Ranking kernels", 3)
        self.scope = Scope(subject, select_launches(subject.run.launches, selection) if rows is None else rows)
        is_whole_run = len(self.scope.rows) == len(subject.run.launches)
        grouping = group(self.scope, selection.group_by, with_idle_cases=is_whole_run)
        self.by, self.groups, self.kernels = grouping.by, grouping.groups, grouping.kernels
        self.figures = KernelScope(self.kernels, self.scope, self.groups)
        advance(1)
        judge(self.kernels, self.scope, self.groups)
        advance(1)
        add_findings(self.kernels, self.figures, list(subject.catalog.rules.values()))

    def positions_of(self, kernels: list[Kernel]) -> Ints:
        """Where these kernels' launches stand in `scope`."""
        is_wanted = np.zeros(self.groups.size, bool)
        is_wanted[[kernel.rank for kernel in kernels]] = True
        return np.flatnonzero(is_wanted[self.groups.index])

    def scope_of(self, kernels: list[Kernel]) -> Scope:
        if len(kernels) == len(self.kernels):
            return self.scope
        return Scope(self.scope.subject, self.scope.rows[self.positions_of(kernels)])
