"""Installs the package outside the checkout, as users do, and analyses a synthetic run without torch."""

import json
import shutil
import subprocess
import sys
import venv
from importlib.metadata import Distribution, distribution

import pytest
from packaging.requirements import Requirement

from .support import ROOT, program
from .synthetic import AMD, amd_launch, run_of

pytestmark = pytest.mark.xdist_group("install")


def call(*words, cwd):
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the working tree, so that uncommitted changes are tested too."""
    git, copy = program("git"), tmp_path_factory.mktemp("source")
    for name in ("kernelscope", "collectors", "dashboard", "panels", "soc_params"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        call(git, *words, cwd=copy)
    return copy


def needed_by(package, extras=()):
    """The names of the installed packages that it requires, directly or not."""
    for each in map(Requirement, package.requires or ()):
        if not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            yield each.name
            yield from needed_by(distribution(each.name), each.extras)


def link(names, packages):
    """Lends our own copies, since unpacking and compiling them again takes over a minute."""
    for package in map(distribution, set(names)):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(package.locate_file(top))


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_copy(origin, source, saved, tmp_path):
    venv.create(tmp_path / "environment", symlinks=True)
    (packages,) = tmp_path.glob("environment/lib/*/site-packages")
    python, kernelscope = (tmp_path / "environment/bin" / name for name in ("python", "kernelscope"))
    requirement = f"git+{source.as_uri()}"
    if origin == "wheel":
        # The install from git builds in isolation, and so checks what the build requires.
        call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source, cwd=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
    link(["pip"], packages)
    call(python, "-m", "pip", "install", "--no-compile", "--no-deps", requirement, cwd=tmp_path)
    # It gets only what its own metadata asks for, so a dependency that is not declared is missed.
    link(needed_by(Distribution.at(*packages.glob("kernelscope-*.dist-info"))), packages)
    call(python, "-m", "pip", "check", cwd=tmp_path)

    absent = "torch", "dashboard", "collectors", "panels"
    probe = f"from importlib.util import find_spec; print(list(filter(find_spec, {absent})))"
    assert call(python, "-c", probe, cwd=tmp_path).strip() == "[]"
    folder = saved(run_of(amd_launch("gemm", mfma_pct=80, bf16=6e9, dram=1e7), device=AMD))
    (run,) = json.loads(call(kernelscope, "analyze", folder, "--all", "--format", "json", cwd=tmp_path))["runs"]
    assert (run["kernels"][0]["bound"], run["device"]["name"]) == ("compute", "MI300X")
    call(kernelscope, "report", folder, "-o", "report.html", cwd=tmp_path)
    assert "gemm" in (tmp_path / "report.html").read_text(encoding="utf-8")
    demo = subprocess.run([kernelscope, "demo"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (demo.returncode, "torch" in demo.stderr) == (2, True)
