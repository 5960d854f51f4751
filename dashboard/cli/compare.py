"""`kernelscope compare`"""

import argparse

from kernelscope.errors import InputError

from . import analyze

SUMMARY = "Say which kernels got faster or slower; exit with 1 if any got slower or failed"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s BASE NEW [NEW ...] [options]"
    parser.add_argument("--strict", action="store_true", help="also exit with 1 where a verdict is inconclusive")
    analyze.configure(parser)


def execute(args: argparse.Namespace) -> int:
    from . import inputs, results

    if len(inputs.paths_of(args)) < 2:
        raise InputError("a comparison needs two paths: kernelscope compare BASE NEW")
    result = analyze.show(args)
    pairs = result.comparison if result else None
    return int(any(pair.verdict in results.failing_verdicts(args) for pair in pairs or ()))
