"""TritonBench's results: a file for each kernel, with a row for each input size."""

from ..text import InputFile
from .documents import documents, mentions, stem
from .results import Json, Report, Result, Timing, number, work_of


def recognises(file: InputFile) -> bool:
    return mentions(file, "input_size", "ms") and (mentions(file, "GB/s") or mentions(file, "TFLOPS"))


def parse(file: InputFile) -> Report:
    rows = [row for document in documents(file, "input_size") for row in document]
    name = stem(file.path)
    return Report([Result(name, {"shape": _shape(row["input_size"])}).timed([timing(row)]) for row in rows])


def timing(row: Json) -> Timing:
    """`ms` is the median of a number of calls that the file does not give."""
    time_ns = number(row.get("ms")) * 1e6
    return Timing(time_ns, columns=work_of(time_ns, number(row.get("TFLOPS")) * 1e12, number(row.get("GB/s")) * 1e9))


def _shape(arguments: Json) -> str:
    """A tensor is given by its shape, and any other argument by its value."""
    if not isinstance(arguments, list):
        return str(arguments)
    return " ".join(str(argument).replace(" ", "") for argument in arguments)
