"""Stands in for msprof. The program prints a line `launch DEVICE NAME SIZE` for each kernel."""
# ruff: noqa: T201

import os
import subprocess
import sys
from pathlib import Path

import npu_replay

ALLOWED = {
    "--task-time": ("on", "off", "l0", "l1", "l2"),
    "--ai-core": ("on", "off"),
    "--aic-mode": ("task-based", "sample-based"),
    "--aic-metrics": tuple(npu_replay.COLUMNS),
    "--l2": ("on", "off"),
}
words, options = sys.argv[1:], {}
while words[0].startswith("--"):
    name, _, options[name] = words.pop(0).partition("=")
    if name != "--output" and options[name] not in ALLOWED.get(name, ()):
        sys.exit(f"[ERROR] Argument {name}: invalid value: {options[name]}")
done = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=False)
if done.returncode:  # msprof itself still succeeds
    print(f"[WARNING] An exception has occurred in process App, return code: {os.strerror(done.returncode)}.")
launches = [(int(device), name, int(size)) for _, device, name, size in map(str.split, done.stdout.splitlines())]
if not launches:
    print("[ERROR] Failed to find profiling data, please check that the application executes AI-related business")
for at, device in enumerate(dict.fromkeys(each[0] for each in launches)):
    folder = Path(options["--output"], f"PROF_000001_2026010100000000{at}_{os.getpid()}", "mindstudio_profiler_output")
    own = [each for each in launches if each[0] == device]
    npu_replay.write(folder / "op_summary_20260101000000.csv", npu_replay.MSPROF_HEADER, options["--aic-metrics"], own)
