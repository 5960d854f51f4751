"""The bar of filters above every page."""

from collections.abc import Iterable

from kernelscope.model import Run

from ..display.blocks import Block, choice, entry
from .query import Query

_RANKS = ("sel", "bsel")  # they mean other kernels once the launches change
_PER = {"": "launch", "per_wave": "wave", "per_cycle": "cycle", "per_second": "second"}
_GROUPS = {"": "default", "kernel": "kernel", "op": "operator", "shape": "operator and shape", "case": "case"}
_RARE = {"exclude": "Without", "step": "Steps", "op": "Operators", "nth": "Nth launch"}


def filter_bar(query: Query, names: Iterable[str], run: Run | None) -> list[Block]:
    runs = {name: name for name in names}
    devices = sorted(run.launches.device.present(), key=lambda name: (len(name), name)) if run else []
    of_the_run = (*_RANKS, "show", "device", "launches", "by")
    return [
        _choice("run", "Run", query.run, runs, of_the_run),
        _choice("base", "Baseline", query.base, {"": "none", **runs}, ["bsel"]),
        entry("k", "Kernels", query.k, "name, glob, rank or re:regex", _RANKS),
        _choice("device", "Device", query.device, {"": "all", **{name: name for name in devices}}, _RANKS),
        entry("launches", "Launch ids", query.launches, "all, or 10-20", _RANKS),
        _choice("by", "Group by", query.by, _groupings(run), _RANKS),
        _choice("per", "Counts per", query.per.removeprefix("per_kernel"), _PER, ()),
        *(entry(key, label, text, "", _RANKS) for key, label in _RARE.items() if (text := getattr(query, key))),
    ]


def _groupings(run: Run | None) -> dict[str, str]:
    """Only those that the run allows."""
    if run is None:
        return _GROUPS
    offered = {"": "case", "kernel": "kernel"} if run.cases else {"": "kernel"}
    return offered | ({key: _GROUPS[key] for key in ("op", "shape")} if run.launches.op.present() else {})


def _choice(key: str, label: str, value: str, options: dict[str, str], resets: Iterable[str]) -> Block:
    """A value from the URL is always shown, even one that is not on offer."""
    return choice(key, label, value, (options | {value: options.get(value, value)}).items(), list(resets))
