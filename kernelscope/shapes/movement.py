"""Operators that move data. Their FLOPs are zero, which is not unknown."""

from .tensor import Tensor, Work, pipe_of, total_bytes


def copy(source: Tensor, destination: Tensor | None = None) -> Work:
    """A copy, transpose or cast. `destination` is needed when its type or size differs."""
    return Work(0, total_bytes(source, destination or source), None)


def fill(destination: Tensor) -> Work:
    return Work(0, destination.bytes, None)


def gather(table: Tensor, indices: Tensor, axis: int | None = 0) -> Work:
    """Each index picks a slice of `table` along `axis`, or one element when `axis` is None.

    Only the chosen slices are read, and never more than the whole table, since indices may repeat.
    """
    dims, count = table.known_dims, indices.elements
    if dims is None or count is None or (axis is not None and not -len(dims) <= axis < len(dims)):
        return Work(0, None, None)
    slice_dims = () if axis is None else tuple(size for at, size in enumerate(dims) if at != axis % len(dims))
    out = Tensor((count, *slice_dims), table.dtype)
    read = min(out, table, key=lambda tensor: tensor.elements or 0)
    return Work(0, total_bytes(indices, read, out), None)


def scatter(updates: Tensor, indices: Tensor, *, accumulate: bool = False) -> Work:
    """Write `updates` in place to the chosen rows, taken to be distinct. Adding to them reads them too."""
    if accumulate:
        return Work(updates.elements, total_bytes(indices, updates, updates, updates), pipe_of("vector", updates.dtype))
    return Work(0, total_bytes(indices, updates, updates), None)
