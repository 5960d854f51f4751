"""`python __main__.py REQUEST REPLY` or `--cases [REQUEST]`, in an interpreter that need not have kernelscope."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    # The folder becomes a package of its own, so that none of our modules can shadow one that torch imports.
    folder = Path(__file__).resolve().parent
    sys.path[:] = [each for each in sys.path if Path(each).resolve() != folder]
    package = sys.modules["kernelscope_worker"] = ModuleType("kernelscope_worker")
    package.__path__ = [str(folder)]
    if sys.argv[1] == "--cases":
        import_module("kernelscope_worker.case_service").serve(*sys.argv[2:])
    else:
        import_module("kernelscope_worker.service").serve(*sys.argv[1:])
