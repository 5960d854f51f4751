"""Names that must fit a chart."""

_LEAST_STEM = 8


def abridged(name: str, most: int) -> str:
    """Long names mostly differ in their template arguments and at their ends, so the rest gives way first."""
    stem, bracket, arguments = name.partition("<")
    kept = max(_LEAST_STEM, most - len(arguments) - 2)
    if bracket and len(stem) > kept + 1:
        name = f"{stem[:kept]}…<{arguments}"
    tail = most // 3
    return name if len(name) <= most else f"{name[: most - tail - 1]}…{name[-tail:]}"
