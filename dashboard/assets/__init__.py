"""The stylesheet and scripts that the dashboard and the report share."""

from importlib.resources import files
from pathlib import Path

from ..figures.style import BOUND_COLOURS

FOLDER = Path(__file__).parent
SHARED_SCRIPTS = ("core.js", "table.js", "plot.js", "panels.js", "blocks.js")


def text(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


def stylesheet() -> str:
    """With the colours of the bounds, whose one home is the figures' palette."""
    tones = "".join(f".tone-{bound} {{ --tone: {colour}; }}\n" for bound, colour in BOUND_COLOURS.items())
    return tones + text("kernelscope.css")


def script(host: str) -> str:
    return "\n".join(map(text, (*SHARED_SCRIPTS, host)))


def plotly_script() -> str:
    return (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
