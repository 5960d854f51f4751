"""The one model that every reader produces and every analysis consumes."""

from .columns import Columns, Floats, Ints, Labels, Mask
from .launches import KINDS, Launches
from .run import Case, Device, Machine, Params, Provenance, Run, SideTable

__all__ = [
    "KINDS",
    "Case",
    "Columns",
    "Device",
    "Floats",
    "Ints",
    "Labels",
    "Launches",
    "Machine",
    "Mask",
    "Params",
    "Provenance",
    "Run",
    "SideTable",
]
