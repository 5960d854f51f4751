"""Sorts a trace's events by what they are, into columns."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count
from math import nan

import numpy as np
from msgspec import Raw

from ...model import Labels
from ...model.columns import Floats, Ints
from .decoding import Event
from .recorded import OF_ACTIVITY, OF_CALLS, LaunchDetails, OperatorInputs

_STEP_PREFIX = "ProfilerStep#"
_COPIES = ("gpu_memcpy", "gpu_memset", "memcpy", "memset")


class _Threads(dict[tuple[object, object], int]):
    """A number for each process and thread id. An id is the same whether written as a number or as text."""

    def __init__(self) -> None:
        self.distinct: dict[tuple[str, str], int] = {}

    def __missing__(self, ids: tuple[object, object]) -> int:
        return self.setdefault(ids, self.distinct.setdefault((str(ids[0]), str(ids[1])), len(self.distinct)))


class Spans:
    """Events of one category, in the file's order. `keep` is handed their arguments."""

    def __init__(self, threads: _Threads, keep: Callable[[list[Raw]], None] | None = None) -> None:
        self._threads = threads
        self._keep = keep
        self._names: dict[str, int] = defaultdict(count().__next__)
        self._name, self._thread = array("q"), array("q")
        self._start, self._duration = array("d"), array("d")

    def __len__(self) -> int:
        return len(self._name)

    def add(self, events: Sequence[Event]) -> None:
        threads, names = self._threads, self._names
        self._thread.fromlist([threads[event.pid, event.tid] for event in events])
        self._name.fromlist([names[event.name] for event in events])
        self._start.fromlist([event.ts for event in events])
        self._duration.fromlist([event.dur for event in events])
        if self._keep:
            self._keep([event.args for event in events])

    @property
    def name(self) -> Labels:
        return Labels(np.asarray(self._name), tuple(self._names))

    @property
    def thread(self) -> Ints:
        return np.asarray(self._thread)

    @property
    def pid(self) -> Labels:
        return Labels.of(pid for pid, _ in self._threads.distinct).take(self.thread)

    @property
    def tid(self) -> Labels:
        return Labels.of(tid for _, tid in self._threads.distinct).take(self.thread)

    @property
    def start_us(self) -> Floats:
        return np.asarray(self._start)

    @property
    def duration_ns(self) -> Floats:
        with np.errstate(over="ignore"):
            duration = np.rint(np.asarray(self._duration) * 1000)
        return np.where(np.isfinite(duration) & (duration >= 0), duration, nan)

    def interval_ns(self, origin_us: float) -> tuple[Floats, Floats]:
        """Old timestamps are near 1.7e15, so the origin comes off before they are scaled."""
        start = np.rint((self.start_us - origin_us) * 1000)
        return start, start + np.nan_to_num(self.duration_ns)


class Events:
    """Annotations and waits also lie on a device's rows, but are not work."""

    def __init__(self) -> None:
        threads = _Threads()
        self.activity_details, self.call_details = LaunchDetails(OF_ACTIVITY), LaunchDetails(OF_CALLS)
        self.inputs = OperatorInputs()
        range_args: list[bytes] = []
        self.range_args = range_args
        self.activity = Spans(threads, self.activity_details.add)  # kernels, copies and fills
        self.ranges = Spans(threads, lambda args: range_args.extend(map(bytes, args)))  # kernels in counter mode
        self.calls = Spans(threads, self.call_details.add)  # to the runtime and the driver
        self.operators = Spans(threads, self.inputs.add)
        self.steps, self.device_steps = Spans(threads), Spans(threads)
        self.copies = array("q")  # rows of `activity`
        self.malformed = 0
        self._homes = {
            **dict.fromkeys(("kernel", *_COPIES), self.activity),
            **dict.fromkeys(("cuda_runtime", "cuda_driver", "runtime"), self.calls),
            **dict.fromkeys(("cpu_op", "operator"), self.operators),
            "cuda_profiler_range": self.ranges,
        }

    def add(self, events: Sequence[Event | None]) -> None:
        """Keeps no reference to the events, nor to the text that they came from."""
        batches: dict[Spans, list[Event]] = defaultdict(list)
        homes, activity = self._homes, self.activity
        for event in events:
            if event is None:
                self.malformed += 1
                continue
            if event.ph != "X" or event.cat is None:
                continue
            category = event.cat.lower()
            home = homes.get(category)
            if _STEP_PREFIX in event.name and event.name.startswith(_STEP_PREFIX):  # `in` is the quicker test
                event.name = event.name.removeprefix(_STEP_PREFIX)
                home = self.device_steps if category == "gpu_user_annotation" else self.steps
            if home is None:
                continue
            if not -1e19 < event.ts < 1e19:
                self.malformed += 1
                continue
            if home is activity and category != "kernel":
                self.copies.append(len(home) + len(batches[home]))
            batches[home].append(event)
        for home, batch in batches.items():
            home.add(batch)

    @property
    def origin_us(self) -> float:
        starts = np.concatenate([spans.start_us for spans in (self.activity, self.calls, self.operators)])
        return float(np.floor(starts.min())) if len(starts) else 0.0


def step_at(steps: Spans, instants: Floats, origin_us: float) -> Labels:
    """The step in progress at each instant, on whichever thread: the backward pass has its own."""
    start, end = steps.interval_ns(origin_us)
    order = np.argsort(start, kind="stable")
    latest = np.append(order, -1)[np.searchsorted(start[order], instants, side="right") - 1]
    return labels_at(steps.name, np.where(instants <= np.append(end, nan)[latest], latest, -1))


def labels_at(labels: Labels, rows: Ints) -> Labels:
    """Pick rows; -1 picks unknown."""
    return Labels.concatenate([labels, Labels.constant("", 1)]).take(rows)
