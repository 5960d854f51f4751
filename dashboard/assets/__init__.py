"""The stylesheet and scripts that the dashboard and the report share."""

from importlib.resources import files
from pathlib import Path

from ..figures.style import BOUND_COLOURS, VERDICT_COLOURS

FOLDER = Path(__file__).parent


def text(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


def stylesheet() -> str:
    """With the colours of the bounds and verdicts, whose one home is the figures' palette."""
    colours = BOUND_COLOURS | VERDICT_COLOURS
    tones = "".join(f".tone-{name} {{ --tone: {colour}; }}\n" for name, colour in colours.items())
    return tones + _joined("styles/*.css")


def script(host: str) -> str:
    """`host` is dashboard or report: its folder comes last, after what both share."""
    return "\n".join(map(_joined, ("core.js", "shared/*.js", f"{host}/*.js")))


def plotly_script() -> str:
    return (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


def _joined(pattern: str) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob(pattern)))
