"""Real Nsight captures, checked against what ncu itself prints of them."""

import gzip
import shutil
import sys
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from kernelscope.errors import InputError
from kernelscope.readers import read_runs
from tests.support import corpus_items, expected, in_corpus, lacking, read_once, sharing_reads

pytestmark = sharing_reads("nvidia_corpus")

REPORTS = corpus_items("nvidia/rep/*")
UNMAPPED = ("Maximum Sampling Interval", "MC Channel Active Cycles", "MC Channel Elapsed Cycles")


@pytest.fixture
def package():
    try:
        import ncu_report  # noqa: F401
    except ImportError:
        lacking("ncu-report is not installed")


@pytest.mark.parametrize("item", corpus_items("nvidia/csv/*", "nvidia/nsys/*"))
def test_counts_and_times(corpus, analyze, item):
    (run,) = read_once(corpus(item))
    launches = run.launches.take(~run.launches.kind.where("copy".__eq__))
    rows = expected(item)
    assert set(launches.kernel.present()) == {row["kernel_name"] for row in rows}
    for row in rows:
        own = launches.kernel.where(row["kernel_name"].__eq__)
        assert launches.count[own].sum() == int(row["count"])
        total = float(row["total_duration_ns"] or "nan")
        assert launches.duration_ns[own].sum() == pytest.approx(total, abs=1, nan_ok=True)
    assert bool(run.warnings) == any(word in item for word in ("banner", "old_columns", "graph"))
    assert "127.0.0.1" not in str(analyze(corpus(item)))


@pytest.mark.parametrize("item", REPORTS)
def test_a_report_agrees_with_both_its_pages(corpus, package, item):
    (report,) = read_once(corpus(item))  # with raw.csv beside it
    (raw,) = read_once(corpus(item) / "raw.csv")
    (details,) = read_runs(in_corpus(item) / "expected.csv")
    assert report.path.name == "report.ncu-rep"
    assert report.device == raw.device
    assert len(report.device.figures) == 7
    assert details.device.arch == report.device.arch
    for page in (raw, details):
        assert page.launches.launch.tolist() == report.launches.launch.tolist()
        assert page.launches.device.tolist() == report.launches.device.tolist()
        np.testing.assert_allclose(page.launches.duration_ns, report.launches.duration_ns, rtol=1e-6)
        for name, values in page.launches.columns.items():
            if page is details and "metrics_only" in item and name in ("blocks", "grid_size", "launch__grid_size"):
                continue  # for this report of 2020, ncu prints its Grid Size column in threads
            if not name.endswith(UNMAPPED) and not np.isnan(values).all():
                np.testing.assert_allclose(
                    values, report.launches.columns[name], atol=0.51 if page is raw else 0.0051, err_msg=name
                )
    no_data = [name for name, values in raw.launches.columns.items() if np.isnan(values).all()]
    assert all(np.isnan(report.launches.columns.get(name, np.nan)).all() for name in no_data)
    assert advice(report) == advice(details)


def advice(run):
    return Counter((*row[:4], row[4][:25]) for row in run.tables["rules"].rows) if "rules" in run.tables else None


def test_a_report_has_full_names_hot_code_and_opcodes(corpus, package):
    (gemms,) = read_once(corpus("nvidia/rep/a100_cutlass_full"))
    assert len(gemms.launches.kernel.present()) == 2
    (run,) = read_once(corpus("nvidia/rep/h100_silu_full"))
    rows, columns = run.tables["source"].rows, run.launches.columns
    assert (len(rows), rows[0][5]) == (20, "long_scoreboard")
    assert rows[0][4] == pytest.approx(100 * rows[0][3] / 17181, abs=0.01)
    assert sum(columns[name][0] for name in columns if name.startswith("inst_executed_by_opcode.")) == 53477446
    assert (columns["blocks"][0], columns["block_size"][0], columns["registers"][0]) == (65536, 256, 22)
    assert (run.device.arch, run.device.figures["clock_mhz"]) == ("sm_90", 1755)
    assert run.device.figures["peak_dram"] == pytest.approx(2.039e12, rel=1e-3)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: pa.compress(data, "zstd", asbytes=True)])
def test_a_renamed_or_packed_report_is_read_only_if_whole(corpus, package, tmp_path, pack):
    data = pack((corpus("nvidia/rep/rtx3090_sgemm_full") / "report.ncu-rep").read_bytes())
    (tmp_path / "capture").write_bytes(data)
    assert len(read_runs(tmp_path)[0].launches) == 2
    (tmp_path / "capture").write_bytes(data[:-100])
    with pytest.raises(InputError, match="cut off"):
        read_runs(tmp_path)


def test_without_a_reader_the_exports_beside_a_report_serve(tmp_path, monkeypatch):
    folder = shutil.copytree(in_corpus("nvidia/rep/t4_wmma_full"), tmp_path / "copy")
    monkeypatch.setitem(sys.modules, "ncu_report", None)
    monkeypatch.setenv("PATH", str(tmp_path))
    for path in (folder, folder / "report.ncu-rep"):
        (run,) = read_runs(path)
        assert (run.device.name, list(run.tables)) == ("Tesla T4", ["rules"])
        assert "raw.csv in place of report.ncu-rep" in run.warnings[0]
