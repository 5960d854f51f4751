"""The Sweeps page: any figure against any parameter."""

from ...display import blocks
from .request import Content, Request


def sweeps(request: Request) -> Content:
    return Content([blocks.notice("Nothing is swept in this run", "Run a suite with kernelscope bench.")])
