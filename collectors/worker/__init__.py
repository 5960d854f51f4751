"""The code that runs beside torch.

It imports only the standard library and torch, and keeps to Python 3.9, so that a vendor's own environment can run it.
"""

from pathlib import Path


def command(python: str, service: str, *arguments: object) -> list[str]:
    """`service` is jobs, cases, pairs or harness."""
    return [python, str(Path(__file__).with_name("__main__.py")), f"--{service}", *map(str, arguments)]
