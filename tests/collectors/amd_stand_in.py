"""Stands in for rocprofv3 and rocprof. It refuses what they would, and replays the launches of a JSON file.

Its passes are synthetic: each is cut from the same recorded launches. Run as: amd_stand_in.py TOOL MACHINE ARGS...
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

LIMITS = {"SQ": 8, "TA": 2, "TD": 2, "TCP": 4, "TCC": 4, "CPC": 2, "CPF": 2, "SPI": 6, "GRBM": 2, "GDS": 4}
HIRES = "SQ_ACCUM_PREV_HIRES"
SIZES = ("grid", "block", "lds", "scratch", "vgpr", "agpr", "sgpr")


def say(text, stream=sys.stdout):
    stream.write(f"{text}\n")


def hardware_name(counter):
    return re.sub(r"(_sum|_avr|_min|_max|\[\d+\])$", "", counter)


def slots(counters):
    events = set(map(hardware_name, counters))
    events |= {name.removesuffix("_ACCUM") for name in events}
    return Counter(name.split("_")[0].replace("SQC", "SQ") for name in events)


def fits(counters):
    levels = {name.removesuffix("_ACCUM") for name in counters if name.startswith("SQ") and "LEVEL" in name}
    return len(levels) <= 1 and all(used <= LIMITS[block] for block, used in slots(counters).items())


def pmc_line(path):
    (line,) = [line for line in Path(path).read_text().splitlines() if line.startswith("pmc:")]
    return line.split()[1:]


def offered(machine):
    names = {name.removesuffix("_ACCUM") for launch in machine["launches"] for name in launch["counters"]}
    return {name.partition("[")[0] for name in names}


def write(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as stream:
        csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC).writerows([header.split(), *rows])


def timeline(launches, is_counting):
    """Counting slows kernels down."""
    clock = 10**15
    for number, launch in enumerate(launches, 1):
        end = clock + launch["ns"] * (3 if is_counting else 1)
        yield number, launch, clock, end
        clock = end + 1000


def started(machine, command, is_counting, **settings):
    if is_counting and machine.get("says"):
        say(machine["says"], sys.stderr)
    if is_counting and machine.get("fails"):
        sys.exit(1)
    if status := subprocess.call(command, **settings):
        sys.exit(status)


def defined(path, machine):
    """Each extra counter, and the recorded counter that its expression stands for."""
    import yaml

    content = yaml.load(Path(path).read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))["rocprofiler-sdk"]
    assert content["counters-schema-version"] == 1
    names = offered(machine)
    for entry in content["counters"]:
        assert set(entry) == {"name", "description", "properties", "definitions"}
        (definition,) = entry["definitions"]
        assert definition["architectures"] == [machine["arch"]]
        if match := re.fullmatch(r"accumulate\((\w+), HIGH_RES\)", definition["expression"]):
            yield entry["name"], f"{match[1]}_ACCUM"
        else:
            pattern = r"select\((\w+),\[(?:DIMENSION_XCC=\[(\d+)\], )?DIMENSION_INSTANCE=\[(\d+)\]\]\)"
            match = re.fullmatch(pattern, definition["expression"])
            xcd, channel = int(match[2] or 0), int(match[3])
            assert xcd < machine["xcds"] and channel < machine["channels"]
            yield entry["name"], f"{match[1]}[{xcd * machine['channels'] + channel}]"
        assert match[1] in names, f"no counter {match[1]}"


def list_avail(machine):
    say(f"GPU:0\nName:gfx1036\nCounter_Name        :\tTCC_BUBBLE_sum\n\nGPU:1\nName:{machine['arch']}")
    for name in offered(machine):
        each = machine["channels"] if name.startswith("TCC_") else 1
        xcds = f" DIMENSION_XCC[0:{machine['xcds'] - 1}]" if machine["xcds"] > 1 else ""
        say(f"Counter_Name        :\t{name}\nDimensions          :\tDIMENSION_INSTANCE[0:{each - 1}]{xcds}\n")


def rocprofv3(machine, words):
    if words == ["--version"]:
        say(f"{'version':>20}: {machine['version']}\n{'rocm_version':>20}: 7.0.0")
        return
    if words == ["--list-avail"]:
        sys.exit(1 if machine.get("lists_nothing") else list_avail(machine))
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for flag in ("-d", "-o", "-i", "-E", "--kernel-include-regex", "--kernel-iteration-range"):
        parser.add_argument(flag)
    parser.add_argument("--output-format", choices=["csv"], required=True)
    parser.add_argument("--kernel-trace", action="store_true")
    args, program = parser.parse_args(words[: words.index("--")]), words[words.index("--") + 1 :]
    assert not (args.E and machine["version"].startswith("0."))
    asked = pmc_line(args.i) if args.i else []
    known = {name: name for name in offered(machine)} | dict(defined(args.E, machine) if args.E else ())
    if missing := [name for name in asked if name not in known]:
        say(f"Unable to find all counters for agent 2. Missing: {missing}", sys.stderr)
    if not fits(asked):
        sys.exit("Request exceeds the capabilities of the hardware to collect")
    extra = {"ROCPROF_EXTRA_COUNTERS_CONTENTS": Path(args.E).read_text()} if args.E else {}
    started(machine, program, bool(asked), env=os.environ | extra)
    ranks = list(range(machine.get("ranks", 1)))
    for at, rank in enumerate(ranks[::-1] if asked and "%env" in args.o else ranks):
        name = re.sub(r"%env\{\w+\}%", "", args.o.replace("%env{RANK}%", str(rank)))
        prefix = Path(args.d, "pmc_1" * bool(asked), name.replace("%pid%", str(os.getpid() + at)))
        write_process(machine, args, prefix, rank, {name: known[name] for name in asked if name in known})


def write_process(machine, args, prefix, rank, counters):
    agent = f"Agent {2 + rank}"
    facts = [machine[key] for key in ("arch", "cus", "xcds", "mhz", "pci_id")]
    write(
        Path(f"{prefix}_agent_info.csv"),
        "Node_Id Logical_Node_Id Agent_Type Name Cu_Count Num_Xcc Max_Engine_Clk_Fcompute Device_Id",
        [[2 + rank, 2 + rank, "GPU", *facts]],
    )
    launches = machine["launches"][:: -1 if args.i and machine.get("reorders") else 1]
    last = int(re.fullmatch(r"\[1-(\d+)\]", args.kernel_iteration_range or "[1-99999]")[1])
    trace, values, seen = [], [], Counter()
    for number, launch, start, end in timeline(launches, bool(args.i)):
        row = [number, agent, launch["kernel"], *(launch.get(size, 0) for size in SIZES), start, end]
        trace.append(row)
        seen[launch["kernel"]] += 1
        if re.search(args.kernel_include_regex or "", launch["kernel"]) and seen[launch["kernel"]] <= last:
            had = launch["counters"]
            values += [[*row, name, had[source] * (rank + 1)] for name, source in counters.items() if source in had]
    header = (
        "Dispatch_Id Agent_Id Kernel_Name Grid_Size{0} Workgroup_Size{0} LDS_Block_Size Scratch_Size VGPR_Count "
        "Accum_VGPR_Count SGPR_Count Start_Timestamp End_Timestamp"
    )
    if args.kernel_trace and trace:
        write(Path(f"{prefix}_kernel_trace.csv"), header.format("_X"), trace[::-1])
    if values:
        write(Path(f"{prefix}_counter_collection.csv"), f"{header.format('')} Counter_Name Counter_Value", values)


def rocprof(machine, words):
    if words == ["--version"]:
        say("ROCm version: 5.7.1\nROCProfiler version: 2.0")
        return
    if words in (["--list-basic"], ["--list-derived"]):
        for name in offered(machine):
            if (name != hardware_name(name)) == (words == ["--list-derived"]):
                is_split = name.startswith("TCC_") and name == hardware_name(name)
                span = f"[0-{machine['channels'] * machine['xcds'] - 1}]" if is_split else ""
                say(f"\n  gpu-agent2 : {name}{span} : Synthetic.")
        sys.exit(1)
    options = {}
    while words[0].startswith("-"):
        assert words[0] in ("-i", "-o", "--timestamp"), f"Wrong option '{words[0]}'"
        options[words[0]], words = words[1], words[2:]
    assert options["-o"].endswith(".csv") and options["--timestamp"] == "on"
    asked = pmc_line(options["-i"]) if "-i" in options else []
    assert {name.partition("[")[0] for name in asked if name != HIRES} <= offered(machine), "unknown metric"
    if not fits(asked):
        sys.exit("Input metrics out of HW limit. Proposed metrics group set:")
    started(machine, " ".join(f'"{word}"' for word in words), bool(asked), shell=True)  # as its `eval` does
    sources = [f"{asked[at - 1]}_ACCUM" if name == HIRES else name for at, name in enumerate(asked)]
    rows = []
    for number, launch, start, end in timeline(machine["launches"], bool(asked)):
        sizes, values = [launch.get(size, 0) for size in SIZES], [launch["counters"].get(name) for name in sources]
        rows.append([number - 1, launch["kernel"], 2, os.getpid(), *sizes, *values, start, end])
    header = f"Index KernelName gpu-id pid grd wgr lds scr arch_vgpr accum_vgpr sgpr {' '.join(asked)} BeginNs EndNs"
    write(Path(options["-o"]), header, rows)


if __name__ == "__main__":
    {"rocprofv3": rocprofv3, "rocprof": rocprof}[sys.argv[1]](json.loads(Path(sys.argv[2]).read_text()), sys.argv[3:])
