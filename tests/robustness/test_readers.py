"""Damaged captures of every layout end in a result or a refusal.

KERNELSCOPE_FUZZ multiplies the rounds, and KERNELSCOPE_FUZZ_SEED picks other ones.
"""

import os
import shutil
from contextlib import contextmanager
from random import Random

import pytest

from .mutations import mutated, scrambled
from .outcomes import ANALYSIS, PAGES, READING, Hang, take_through, write
from .samples import SAMPLES, SYNTHETIC, run_folder, sample

TIMES = int(os.environ.get("KERNELSCOPE_FUZZ", "1"))
SEED = os.environ.get("KERNELSCOPE_FUZZ_SEED", "0")
ONE_OF_EACH_VENDOR = [
    *("run folder with work", "amd/roofonly-mi200", "nvidia/csv/rtx5090_fmha_details", "ascend/pt_memoryl0_2023"),
    *("torch/mi250_train", "bench/tritonbench/mi300x/add_example.json"),
]

# Arrow can only print an error that is raised in one of its callbacks.
pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")


@contextmanager
def kept_on_failure(files, folder, changes):
    """The files stay if the interpreter crashes, too."""
    try:
        yield write(files, folder)
    except (Exception, Hang) as error:
        settings = f"KERNELSCOPE_FUZZ_SEED={SEED} KERNELSCOPE_FUZZ={TIMES}"
        raise AssertionError(f"Repeat this test with {settings}, or analyze {folder} ({changes})") from error
    shutil.rmtree(folder)


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(tmp_path, name):
    assert take_through(write(sample(name), tmp_path / "whole"), READING), "the sample itself is refused"
    for at in range((15 if name in SYNTHETIC else 4) * TIMES):
        random = Random(f"{SEED} {name} {at}")
        files, changes = mutated(sample(name), random)
        with kept_on_failure(files, tmp_path / f"round_{at}", ", ".join(changes)) as folder:
            take_through(folder, random.choices([READING, ANALYSIS, PAGES], [90, 8, 2])[0])


@pytest.mark.parametrize("name", ONE_OF_EACH_VENDOR)
def test_extreme_numbers(tmp_path, name):
    run, *_ = take_through(write(sample(name), tmp_path / "whole"), READING)
    for at in range(TIMES):
        files = run_folder(scrambled(run, Random(f"{SEED} {name} {at}")))
        with kept_on_failure(files, tmp_path / f"round_{at}", "scrambled") as folder:
            assert take_through(folder, PAGES)
