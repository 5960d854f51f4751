"""Which chip a capture ran on, with its figures and roofs. The facts are in `soc_params`."""

from .catalog import chip_names, figure_names
from .chip import LEVELS, ROOF_KEYS, WORK_KEYS, Chip, Roof
from .identity import identify

__all__ = ["LEVELS", "ROOF_KEYS", "WORK_KEYS", "Chip", "Roof", "chip_names", "figure_names", "identify"]
