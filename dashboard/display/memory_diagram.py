"""A kernel's memory diagram."""

from kernelscope.analysis.view import View
from kernelscope.units import Notation

from .blocks import Block


def diagram_card(view: View, notation: Notation) -> Block | None:
    return None
