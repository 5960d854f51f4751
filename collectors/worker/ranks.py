"""This process's place among those that a launcher has started."""

from __future__ import annotations

import os

_RANK_AND_SIZE = (
    ("RANK", "WORLD_SIZE"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
)


def own_rank() -> int | None:
    """None where there are not several. A batch script has SLURM_PROCID too, but no step's size."""
    for rank, size in _RANK_AND_SIZE:
        if os.environ.get(rank, "").isdecimal() and os.environ.get(size, "1") != "1":
            return int(os.environ[rank])
    return None
