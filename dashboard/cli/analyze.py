"""`kernelscope analyze`"""

import argparse
import shlex
from typing import TYPE_CHECKING

from . import options

if TYPE_CHECKING:
    from kernelscope.result import Result

SUMMARY = "Show where the time went and what limits each kernel"


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser, "a capture, its folder or a folder of captures; further paths are set against the first")
    options.add_threshold(parser)
    options.add_filters(parser)
    options.add_display(parser)
    options.add_settings(parser)
    options.add_output(parser)


def execute(args: argparse.Namespace) -> int:
    from . import inputs, results

    chosen = results.format_of(args)
    result = inputs.result_of(args, inputs.open_views(args))
    results.emit(args, result)
    if chosen == "table" and not args.output:
        paths = shlex.join(map(str, inputs.paths_of(args)))
        print(f"\n{results.terminal_pen().next_steps([*_next_flags(args, result), f'kernelscope serve {paths}'])}")
    return 0


def _next_flags(args: argparse.Namespace, result: "Result") -> list[str]:
    kernels = result.runs[0].kernels
    most_to_win = max(kernels, key=lambda kernel: kernel.headroom_ns or 0)
    return [
        *([f"-k {most_to_win.rank} for one kernel"] if len(kernels) > 1 else []),
        *([] if args.all else ["--all for every panel"]),
    ]
