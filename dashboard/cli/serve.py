"""`kernelscope serve`"""

import argparse

from . import options

SUMMARY = "Serve the dashboard"


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser, "runs, or folders of runs")
    options.add_server(parser)
    options.add_filters(parser)
    options.add_display(parser)
    options.add_settings(parser)


def execute(args: argparse.Namespace) -> int:
    raise NotImplementedError
