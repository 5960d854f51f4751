"""The manual's examples and links work."""

import re

import pytest

from kernelscope.model import Case
from kernelscope.run_folder import write_run

from .support import ROOT
from .synthetic import AMD, amd_launch, launch, metric_of, run_of, view_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    synthetic = run_of(
        launch(case="0", work="vector_fp32", work_flops=1e5, work_bytes=1e3), cases=(Case("0", "matmul"),)
    )
    write_run(synthetic, tmp_path / "kernelscope-demo" / "cpu")
    monkeypatch.chdir(tmp_path)
    exec(blocks(page, "python")[0], {})  # noqa: S102
    assert "matmul" in capsys.readouterr().out


def test_the_panel_example_works(tmp_path):
    (tmp_path / "example.yaml").write_text(blocks("docs/panels.md", "yaml")[0], encoding="utf-8")
    view = view_of(run_of(amd_launch(dram=8e7, TCC_HIT_sum=1, TCC_MISS_sum=3), device=AMD), tmp_path)
    assert metric_of(view, "my_miss_rate").value == 75
    texts = {finding.id: finding.text for finding in view.kernels[0].findings}
    assert texts["my_misses"] == "75% of L2 requests miss. Tile the loop so that its data is reused."
