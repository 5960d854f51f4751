"""The limits that Linux control groups, version 1 or 2, put on this process."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_NO_LIMIT = 1 << 60  # version 1 writes a number near 2**63 for no limit


def cpu_quota(root: Path) -> float | None:
    """How many cores' worth of time this process may use."""
    quotas = []
    for folder in _folders(root, "cpu"):
        fields = read(folder / "cpu.max").split() or [read(folder / f"cpu.cfs_{x}_us") for x in ("quota", "period")]
        if len(fields) == 2 and all(field.isdecimal() and int(field) for field in fields):
            quotas.append(int(fields[0]) / int(fields[1]))
    return min(quotas, default=None)


def memory_limit(root: Path) -> int | None:
    texts = (read(at / name) for at in _folders(root, "memory") for name in ("memory.max", "memory.limit_in_bytes"))
    return min((int(text) for text in texts if text.isdecimal() and int(text) < _NO_LIMIT), default=None)


def read(path: Path) -> str:
    """The text of a system file, or nothing when it cannot be read."""
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""


def _folders(root: Path, controller: str) -> Iterator[Path]:
    """This process's group and those above it, whose limits bind too. A container may see only the top one."""
    for line in read(root / "proc/self/cgroup").splitlines():
        controllers, _, group = line.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            mount = root / "sys/fs/cgroup" / (controller if controllers else "")
            path = PurePosixPath(group.lstrip("/"))
            yield from (mount / each for each in (path, *path.parents))
