"""The one model that every reader produces and every analysis consumes."""

from .columns import Columns, Floats, Ints, Labels, Mask
from .launches import KINDS, Launches
from .run import Case, Device, Params, Provenance, Run, SideTable

__all__ = [
    "KINDS",
    "Case",
    "Columns",
    "Device",
    "Floats",
    "Ints",
    "Labels",
    "Launches",
    "Mask",
    "Params",
    "Provenance",
    "Run",
    "SideTable",
]
