"""Writes a result in the format that the flags ask for."""

import argparse
import sys
from pathlib import Path

from kernelscope.errors import OutputError
from kernelscope.export import SHEETS, sheet
from kernelscope.output import write_file
from kernelscope.result import Result

from .. import exports
from . import console
from .inputs import notation_of
from .pages import Page
from .pens import MarkdownPen, TerminalPen

_FORMAT_BY_SUFFIX = {".json": "json", ".csv": "csv", ".md": "markdown", ".xlsx": "xlsx"}
_FILE_WIDTH = 160


def format_of(args: argparse.Namespace) -> str:
    by_suffix = _FORMAT_BY_SUFFIX.get(args.output.suffix.lower()) if args.output else None
    chosen: str = args.format or by_suffix or ("csv" if args.table else "table")
    if chosen == "xlsx" and not args.output:
        raise OutputError("a workbook cannot be printed. Name a file with -o FILE.xlsx.")
    return chosen


def emit(args: argparse.Namespace, result: Result) -> None:
    content = _content(args, result)
    if args.output:
        save(args.output, content)
    else:
        assert isinstance(content, str)
        sys.stdout.write(content)


def save(path: Path, content: str | bytes) -> None:
    write_file(path, content.encode(errors="replace") if isinstance(content, str) else content)
    console.say(f"Wrote {path}")


def terminal_pen() -> TerminalPen:
    return TerminalPen(console.width(), console.has_colour())


def _content(args: argparse.Namespace, result: Result) -> str | bytes:
    match format_of(args):
        case "json":
            return exports.to_json(result)
        case "csv":
            has_metrics = any(run.metrics for run in result.runs)
            default = "metrics" if has_metrics else "comparison" if result.comparison else "kernels"
            return exports.to_csv(sheet(result, args.table or default))
        case "xlsx":
            sheets = {name: sheet(result, name) for name in SHEETS}
            return exports.to_xlsx({name: each for name, each in sheets.items() if each.rows})
        case "markdown":
            return Page(MarkdownPen(), notation_of(args), args.top).render(result)
    pen = TerminalPen(_FILE_WIDTH, colour=False) if args.output else terminal_pen()
    return Page(pen, notation_of(args), args.top).render(result)
