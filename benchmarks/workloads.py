"""Times `analyze --all` on AMD workloads of 3 to 1,000,000 launches, against a peer and against a bare CSV parse."""

import argparse
import csv
import shlex
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from measuring import Cost, add_command, best_of, print_table
from tiling import add_workload, workload_of

REPEATS = {None: 5, 10_000: 5, 100_000: 3, 1_000_000: 1}
# Only the parse is timed, without starting Python or importing pyarrow.
BARE_PARSE = """
import pathlib, sys, time, pyarrow.csv
started = time.perf_counter()
tables = [pyarrow.csv.read_csv(path) for path in pathlib.Path(sys.argv[1]).glob("*.csv")]
print(time.perf_counter() - started)
"""


def ours(command: list[str], folder: Path, home: Path, repeats: int) -> tuple[Cost, Cost]:
    """Cold, which includes writing the cache, and cached. The input is in the page cache for both."""
    analyze, env = [*command, "analyze", folder, "--all"], {"KERNELSCOPE_HOME": str(home)}
    for path in folder.glob("*.csv"):
        with path.open("rb") as stream:
            while stream.read(1 << 24):
                pass
    cold = best_of(repeats, analyze, env, before=partial(shutil.rmtree, home, ignore_errors=True))
    return cold, best_of(repeats, analyze, env)


def peers(command: list[str], folder: Path, copy: Path, repeats: int) -> Cost:
    """rocprofiler-compute writes into its input, and 3.3 needs a field that older workloads lack."""
    shutil.copytree(folder, copy)
    header, *rows = csv.reader((folder / "sysinfo.csv").read_text().splitlines())
    if "num_hbm_channels" not in header:
        with (copy / "sysinfo.csv").open("w", newline="") as stream:
            csv.writer(stream).writerows([[*header, "num_hbm_channels"], *([*row, 32] for row in rows)])
    return best_of(repeats, [*command, copy])


def bare_parse(folder: Path, repeats: int) -> float:
    return min(float(subprocess.check_output([sys.executable, "-c", BARE_PARSE, folder])) for _ in range(repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_workload(parser)
    add_command(parser)
    parser.add_argument("--peer", type=shlex.split, help="such as 'rocprof-compute analyze -p'; a folder is added")
    parser.add_argument("--most", type=int, default=1_000_000, help="launches; a million need 15 GB of disk")
    args = parser.parse_args()
    rows, tenth = [], (0.0, 0.0)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for launches, repeats in REPEATS.items():
            if (launches or 0) > args.most:
                break
            folder = workload_of(args, scratch, launches)
            cold, cached = ours(args.command, folder, scratch / "home", repeats)
            against, ratios = "", ""
            if launches == 1_000_000:
                against = "100,000 launches"
                ratios = f"{cold.seconds / tenth[0]:.1f} and {cached.seconds / tenth[1]:.1f} times as long"
            elif launches == 100_000:
                bare, tenth = bare_parse(folder, repeats), (cold.seconds, cached.seconds)
                against = f"bare parse: {bare:.2f} s"
                ratios = f"{cold.seconds / bare:.2f} and {cached.seconds / bare:.2f} of its time"
            elif args.peer:
                peer = peers(args.peer, folder, scratch / f"peer-{launches}", 1 if launches else 3).seconds
                against = f"peer: {peer:.1f} s"
                ratios = f"{peer / cold.seconds:.1f} and {peer / cached.seconds:.1f} times faster"
            rows.append([f"{launches:,}" if launches else "as given", cold, cached, against, ratios])
    print_table(["Launches", "Cold", "Cached", "Against", "Cold and cached"], rows)


if __name__ == "__main__":
    main()
