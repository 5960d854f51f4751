"""Sorts a trace's events by what they are, into columns."""

from array import array
from dataclasses import dataclass, field
from math import nan

import msgspec
import numpy as np
from msgspec import Raw, Struct

from ...model import Labels
from ...model.columns import Floats, Ints

_STEP_PREFIX = "ProfilerStep#"


class _Event(Struct, gc=False):
    ph: str | None = None
    cat: str | None = None
    name: str = ""
    pid: int | str | None = None
    tid: int | str | None = None
    ts: float = nan
    dur: float = nan
    args: Raw = Raw(b"{}")


class Spans:
    """Events of one category, in the file's order. Their arguments stay undecoded."""

    def __init__(self, threads: dict[tuple[str, str], int]) -> None:
        self.args: list[Raw] = []
        self._threads = threads
        self._spellings: dict[tuple[object, object], int] = {}
        self._names: dict[str, int] = {}
        self._name, self._thread = array("q"), array("q")
        self._start, self._duration = array("d"), array("d")

    def __len__(self) -> int:
        return len(self.args)

    def add(self, event: _Event) -> None:
        thread = self._spellings.get((event.pid, event.tid))
        if thread is None:
            thread = self._threads.setdefault((str(event.pid), str(event.tid)), len(self._threads))
            self._spellings[event.pid, event.tid] = thread
        self._thread.append(thread)
        self._name.append(self._names.setdefault(event.name, len(self._names)))
        self._start.append(event.ts)
        self._duration.append(event.dur)
        self.args.append(event.args)

    @property
    def name(self) -> Labels:
        return Labels(np.asarray(self._name), tuple(self._names))

    @property
    def thread(self) -> Ints:
        return np.asarray(self._thread)

    @property
    def pid(self) -> Labels:
        return Labels.of(pid for pid, _ in self._threads).take(self.thread)

    @property
    def tid(self) -> Labels:
        return Labels.of(tid for _, tid in self._threads).take(self.thread)

    @property
    def start_us(self) -> Floats:
        return np.asarray(self._start)

    @property
    def duration_ns(self) -> Floats:
        duration = np.rint(np.asarray(self._duration) * 1000)
        return np.where(np.isfinite(duration) & (duration >= 0), duration, nan)

    def interval_ns(self, origin_us: float) -> tuple[Floats, Floats]:
        """Old timestamps are near 1.7e15, so the origin comes off before they are scaled."""
        start = np.rint((self.start_us - origin_us) * 1000)
        return start, start + np.nan_to_num(self.duration_ns)


@dataclass
class Events:
    activity: Spans  # kernels, copies and fills
    ranges: Spans  # kernels in counter mode
    calls: Spans  # to the runtime and the driver
    operators: Spans
    steps: Spans
    device_steps: Spans
    copies: list[int] = field(default_factory=list)  # rows of `activity`
    malformed: int = 0

    @property
    def origin_us(self) -> float:
        starts = np.concatenate([spans.start_us for spans in (self.activity, self.calls, self.operators)])
        return float(np.floor(starts.min())) if len(starts) else 0.0


def sort_events(undecoded: list[Raw]) -> Events:
    """Empties the list as it goes. Annotations and waits also lie on a device's rows, but are not work."""
    threads: dict[tuple[str, str], int] = {}
    events = Events(Spans(threads), Spans(threads), Spans(threads), Spans(threads), Spans(threads), Spans(threads))
    copies = {"gpu_memcpy", "gpu_memset", "memcpy", "memset"}
    homes = {
        **dict.fromkeys(("kernel", *copies), events.activity),
        **dict.fromkeys(("cuda_runtime", "cuda_driver", "runtime"), events.calls),
        **dict.fromkeys(("cpu_op", "operator"), events.operators),
        "cuda_profiler_range": events.ranges,
    }
    decode = msgspec.json.Decoder(_Event, strict=False).decode
    undecoded.reverse()
    while undecoded:
        try:
            event = decode(undecoded.pop())
        except msgspec.ValidationError:
            events.malformed += 1
            continue
        if event.ph != "X" or event.cat is None:
            continue
        category = event.cat.lower()
        home = homes.get(category)
        if event.name.startswith(_STEP_PREFIX):
            event.name = event.name.removeprefix(_STEP_PREFIX)
            home = events.device_steps if category == "gpu_user_annotation" else events.steps
        if home is None:
            continue
        if not abs(event.ts) < 1e19:
            events.malformed += 1
            continue
        if category in copies:
            events.copies.append(len(home))
        home.add(event)
    return events


def step_at(steps: Spans, instants: Floats, origin_us: float) -> Labels:
    """The step in progress at each instant, on whichever thread: the backward pass has its own."""
    start, end = steps.interval_ns(origin_us)
    order = np.argsort(start, kind="stable")
    latest = np.append(order, -1)[np.searchsorted(start[order], instants, side="right") - 1]
    return labels_at(steps.name, np.where(instants <= np.append(end, nan)[latest], latest, -1))


def labels_at(labels: Labels, rows: Ints) -> Labels:
    """Pick rows; -1 picks unknown."""
    return Labels.concatenate([labels, Labels.constant("", 1)]).take(rows)
