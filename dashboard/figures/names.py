"""Names that must fit a chart."""


def abridged(name: str, most: int) -> str:
    """Long names mostly differ at their ends, so they give way in the middle."""
    tail = most // 3
    return name if len(name) <= most else f"{name[: most - tail - 1]}…{name[-tail:]}"
