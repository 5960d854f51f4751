"""A bounded cache that threads can share."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass
class _Slot(Generic[T]):
    lock: Lock = field(default_factory=Lock)
    made: list[T] = field(default_factory=list)


class Recent(Generic[T]):
    """Keeps the most recently used. A value is made once, and only those who want that value wait for it."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._slots: OrderedDict[Hashable, _Slot[T]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            slot = self._slots.setdefault(key, _Slot())
            self._slots.move_to_end(key)
            while len(self._slots) > self._most:
                self._slots.popitem(last=False)
        with slot.lock:
            if not slot.made:
                slot.made.append(make())
            return slot.made[0]

    def peek(self, key: Hashable) -> T | None:
        with self._lock:
            slot = self._slots.get(key)
        return slot.made[0] if slot and slot.made else None
