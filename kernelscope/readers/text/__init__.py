"""Files as people save them, below every reader: packing, encodings, delimiters and number styles."""

from .files import InputFile
from .header import Header, find_header
from .instants import Instants
from .numbers import NumberStyle
from .table import Table, read_table

__all__ = ["Header", "InputFile", "Instants", "NumberStyle", "Table", "find_header", "read_table"]
