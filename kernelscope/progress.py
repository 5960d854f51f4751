"""Lets whoever waits for a capture see how much of it has been read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[int], None] | None] = ContextVar("listener", default=None)


@contextmanager
def listening(on_bytes: Callable[[int], None]) -> Iterator[None]:
    """Within the block, and in this thread, `on_bytes` hears of each stretch of stored bytes that was read."""
    token = _listener.set(on_bytes)
    try:
        yield
    finally:
        _listener.reset(token)


def advance(stored_bytes: int) -> None:
    if listener := _listener.get():
        listener(stored_bytes)
