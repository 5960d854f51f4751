"""Times `analyze` and `compare` on large Ascend and Nsight Compute captures, and on a tenth of each.

The inputs are synthetic: a few rows, made up or from the captures named, repeated with other names and values.
"""

import argparse
import csv
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from measuring import add_command, best_of, print_table

Rows = list[list[str]]
MOST_GROWTH = 12
_VARIANTS = 50  # of each row's numbers
_LAUNCH = ["ID", "Process ID", "Kernel Name", "Stream", "Block Size", "Grid Size", "Device", "CC"]
_A_LAUNCH = ["0", "41", "scale", "7", "(256, 1, 1)", "(4096, 1, 1)", "0", "9.0"]
_NCU_METRICS = [
    ("gpu__time_duration.sum", "us", "25.00"),
    ("sm__throughput.avg.pct_of_peak_sustained_elapsed", "%", "31.00"),
    ("gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", "%", "72.00"),
    ("dram__bytes.sum.per_second", "Gbyte/s", "2,400.00"),
]


def ascend_rows() -> Rows:
    pipes = ["aic_mac", "aic_scalar", "aic_mte1", "aic_mte2", "aic_fixpipe", "aiv_vec", "aiv_scalar", "aiv_mte2"]
    header = "Name,Type,Accelerator Core,Start Time(us),Duration(us),Block Dim,Input Shapes,Input Data Types,"
    header += "Output Shapes,Output Data Types,aicore_time(us),aic_total_cycles,aiv_time(us),aiv_total_cycles"
    rows = [header.split(",") + [pipe + ending for pipe in pipes for ending in ("_time(us)", "_ratio")]]
    for size in range(256, 256 * 41, 256):
        one = f"{size},1024"
        kinds = [("Add", "AI_VECTOR_CORE", f"{one};{one}"), ("MatMul", "AI_CORE", f"{one};1024,1024")]
        for op, core, shapes in kinds:
            times = ["50.000", "1800000", "0.0", "0"] if core == "AI_CORE" else ["0.0", "0", "50.000", "3600000"]
            facts = [f"aclnn{op}_{op}", op, core, "", "60.000", "20", shapes, "FLOAT16;FLOAT16", one, "FLOAT16"]
            rows.append([*facts, *times, *["20.000", "0.400"] * len(pipes)])
    return rows


def ncu_metrics(count: int) -> list[tuple[str, str, str]]:
    """As many as --set full gives."""
    fillers = [("%", "40.00"), ("sector", "1,234,567"), ("Kbyte", "12.50"), ("", "0")]
    return _NCU_METRICS + [(f"made__up_{at}.sum", *fillers[at % len(fillers)]) for at in range(count)]


def raw_rows() -> Rows:
    names, units, values = zip(*ncu_metrics(1000), strict=True)
    return [[*_LAUNCH, *names], [*[""] * len(_LAUNCH), *units], [*_A_LAUNCH, *values]]


def details_rows() -> Rows:
    header = ["Section Name", "Metric Name", "Metric Unit", "Metric Value", "Rule Name", "Rule Type"]
    rows = [[*_A_LAUNCH, "Command line profiler metrics", *metric] for metric in ncu_metrics(90)]
    rules = [[*_A_LAUNCH, "Made up", "", "", "", f"Rule{at}", "OPT", "Some advice. " * 30] for at in range(8)]
    return [[*_LAUNCH, *header, "Rule Description"], *rows, *rules]


def kernel_name(number: int) -> str:
    """Long, alike until near the end, and mangled for every other one."""
    if number % 2:
        tiles = "".join(f"N4cute5tupleIJLi{size}ELi64EEEE" for size in (16, 32, 64, 128))
        return f"_ZN7cutlass6kernelINS_4gemm9UniversalI{tiles}Li{number}EEEEEvNT_6ParamsE"
    tiles = ", ".join(f"made::Tile<made::Shape<{size}, 64, 8>, c10::BFloat16>" for size in (16, 32, 64, 128))
    return f"void made::fused_kernel_{number % 14}<{tiles}, (int){number}>(float const*, float*, int)"


def varied(header: list[str], row: list[str], chance: random.Random) -> list[str]:
    """Fractions move by a few percent, so that cells differ as measurements do."""

    def vary(name: str, cell: str) -> str:
        if name == "CC" or "." not in cell or not cell.replace(".", "", 1).isdigit():
            return cell
        return f"{float(cell) * chance.uniform(0.97, 1.03):.{len(cell.partition('.')[2])}f}"

    return [vary(name, cell) for name, cell in zip(header, row, strict=False)]


def line(cells: list[str], always_quoted: bool) -> str:
    """As a format string, in which a cell such as `{id}` is a field."""
    texts = (cell if cell in ("{id}", "{name}") else cell.replace("{", "{{").replace("}", "}}") for cell in cells)
    needs_quotes: Callable[[str], bool] = lambda text: always_quoted or "," in text or text == "{name}"  # noqa: E731
    return ",".join('"' + text.replace('"', '""') + '"' if needs_quotes(text) else text for text in texts) + "\n"


def ascend_text(rows: Rows, count: int, *, distinct: bool = False, seed: int = 0) -> Iterator[str]:
    header, chance = rows[0], random.Random(seed)
    fields = {"Start Time(us)": "{id}"} | ({"Name": "{name}"} if distinct else {})
    forms = [
        line([fields.get(name, cell) for name, cell in zip(header, varied(header, row, chance), strict=True)], False)
        for row in rows[1:] * max(1, 100 * _VARIANTS // len(rows))
    ]
    yield line(header, False)
    for at in range(count):
        name = kernel_name(at) if distinct else ""
        yield forms[at % len(forms)].format(id=f"{1764246877000000 + 70 * at}.{at % 1000:03}\t", name=name)


def ncu_text(rows: Rows, count: int) -> Iterator[str]:
    header, chance = rows[0], random.Random(0)
    forms = [
        "".join(line(["{id}", *varied(header, row, chance)[1:]], True) for row in launch)
        for _ in range(_VARIANTS)
        for launch_id, launch in groupby(rows[1:], key=lambda row: row[0])
        if launch_id
    ]
    yield from (line(row, True) for row in rows[:2] if not row[0].isdigit())
    yield from (forms[at % len(forms)].format(id=at) for at in range(count))


def rows_of(path: str) -> Rows:
    with Path(path).open(newline="", encoding="utf-8-sig") as stream:
        return [row for row in csv.reader(stream) if len(row) > 4]


def write(path: Path, text: Iterator[str]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as stream:
        stream.writelines(text)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_command(parser)
    parser.add_argument("--ascend", type=rows_of, default=ascend_rows(), help="a kernel_details.csv to repeat")
    parser.add_argument("--ncu-raw", type=rows_of, default=raw_rows(), help="a raw page to repeat")
    parser.add_argument("--ncu-details", type=rows_of, default=details_rows(), help="a details page to repeat")
    parser.add_argument("--scale", type=float, default=1.0, help="of every size")
    parser.add_argument("--repeats", type=int, default=1)
    args = parser.parse_args()
    screens = [["analyze"], ["analyze", "--all"]]
    kernels = partial(ascend_text, args.ascend, distinct=True)
    cases: list[tuple[str, int, Callable[[int], Iterator[str]], list[list[str]]]] = [
        ("Ascend rows", 1_000_000, partial(ascend_text, args.ascend), screens),
        ("ncu launches, details page", 10_000, partial(ncu_text, args.ncu_details), screens),
        ("ncu launches, raw page", 10_000, partial(ncu_text, args.ncu_raw), screens),
        (
            "distinct kernels",
            20_000,
            kernels,
            [*screens, ["analyze", "--format", "json"], ["compare", "--threshold=50"]],
        ),
    ]
    table, worst = [], 0.0
    for title, size, text, commands in cases:
        counts = [round(size * args.scale * share) for share in (0.1, 1)]
        with tempfile.TemporaryDirectory() as folder:
            inputs = [write(Path(folder, f"{count}.csv"), text(count)) for count in counts]
            for command in commands:
                costs = []
                for count, path in zip(counts, inputs, strict=True):
                    others = [write(Path(folder, "new.csv"), kernels(count, seed=1))] if "compare" in command else []
                    words = [*args.command, *command, path, *others, "--no-cache"]
                    costs.append(best_of(args.repeats, words, {"KERNELSCOPE_HOME": folder}))
                growth = [large / small for small, large in zip(*costs, strict=True)]
                worst = max(worst, *growth)
                table.append([f"{counts[1]:,} {title}", " ".join(command), *costs, *(f"{g:.1f}" for g in growth)])
    print_table(["Synthetic input", "Command", "A tenth", "Whole", "Time ratio", "Memory ratio"], table)
    if worst > MOST_GROWTH:
        sys.exit(f"A cost grew {worst:.1f} times, where {MOST_GROWTH} are allowed.")


if __name__ == "__main__":
    main()
