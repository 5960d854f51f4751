"""From parsed flags to opened runs and their result."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from kernelscope.analysis.selection import Selection
from kernelscope.analysis.view import ALL_PANELS, View, analyze
from kernelscope.errors import InputError, OutputError
from kernelscope.metrics.subject import Settings, Subject
from kernelscope.opening import read_paths
from kernelscope.readers import find_captures
from kernelscope.result import Result
from kernelscope.units import Notation

from .console import warn
from .options import FILTERS


def paths_of(args: argparse.Namespace) -> list[Path]:
    if paths := [*args.paths, *args.flagged_paths]:
        return paths
    raise InputError(f"no path was given. Paths come before the filters: kernelscope {args.command_name} PATH -k 0")


def settings_of(args: argparse.Namespace) -> Settings:
    return Settings(args.soc, args.roofs, tuple(args.config_dir))


def notation_of(args: argparse.Namespace) -> Notation:
    return Notation(args.time_unit, args.decimal)


def blocks_of(args: argparse.Namespace) -> Sequence[str]:
    return ALL_PANELS if args.all else args.blocks


def selection_of(args: argparse.Namespace, position: int = 0) -> Selection:
    """The filters for one of the paths."""
    filters = {}
    for field in FILTERS:
        uses = getattr(args, field)
        is_per_path = len(uses) == len(paths_of(args)) and bool(args.flagged_paths)
        filters[field] = tuple(uses[position] if is_per_path else (each for use in uses for each in use))
    return Selection(**filters, group_by=args.group_by)


def open_views(args: argparse.Namespace) -> list[View]:
    paths, settings = paths_of(args), settings_of(args)
    protect_inputs(getattr(args, "output", None), paths)
    views = [
        View(Subject(run, settings), selection_of(args, position))
        for position, runs in enumerate(read_paths(paths))
        for run in runs
    ]
    for view in views:
        warn(f"{view.subject.run.name}: {text}" if len(views) > 1 else text for text in view.warnings)
    return views


def result_of(args: argparse.Namespace, views: Sequence[View]) -> Result:
    """Further paths are set against the first. The runs of one folder, such as ranks, only stand side by side."""
    is_comparison = len(paths_of(args)) > 1
    return analyze(views, blocks_of(args), args.normalization, compare=is_comparison, threshold_pct=args.threshold)


def protect_inputs(output: Path | None, paths: Sequence[Path]) -> None:
    if output and output.is_file():
        files = (file for path in paths for capture in find_captures(path) for file in capture.files)
        if any(file.exists() and output.samefile(file) for file in files):
            raise OutputError(f"{output}: is part of the input, which is never changed. Choose another name with -o.")
