"""The pages that show one run. Each is a function from the query and the run to blocks."""

from .compare import compare
from .kernel import kernel
from .overview import overview
from .request import Content, Request
from .roofline import roofline
from .sweeps import sweeps

__all__ = ["PAGES", "Content", "Request"]

PAGES = {"overview": overview, "kernel": kernel, "roofline": roofline, "compare": compare, "sweeps": sweeps}
