"""The first tables."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Column, DateTime, Double, ForeignKey, Index, Integer, MetaData, String, Table, Text
from sqlalchemy.dialects import mysql

revision = "1"
down_revision = None

TEXT = Text().with_variant(mysql.LONGTEXT(), "mysql")
TIME = DateTime().with_variant(mysql.DATETIME(fsp=6), "mysql")
MYSQL: dict[str, Any] = {"mysql_engine": "InnoDB", "mysql_charset": "utf8mb4", "mysql_collate": "utf8mb4_bin"}

metadata = MetaData()


def upgrade() -> None:
    # MySQL commits each statement, so an upgrade that was killed may have left some of these.
    for table in metadata.sorted_tables:
        table.create(op.get_bind(), checkfirst=True)
        for index in table.indexes:
            index.create(op.get_bind(), checkfirst=True)


def _table(name: str, *items: Any) -> Table:
    return Table(f"kernelscope_{name}", metadata, *items, **MYSQL)


branches = _table(
    "branches",
    Column("branch_id", Integer, primary_key=True),
    Column("digest", String(64), nullable=False, unique=True),
    Column("branch", TEXT, nullable=False),
)

lanes = _table(
    "lanes",
    Column("lane_id", Integer, primary_key=True),
    Column("digest", String(64), nullable=False, unique=True),
    Column("vendor", TEXT),
    Column("device", TEXT),
    Column("architecture", TEXT),
    Column("compute_units", BigInteger),
    Column("suite", TEXT, nullable=False),
    Column("process_rank", BigInteger),
)

series = _table(
    "series",
    Column("series_id", Integer, primary_key=True),
    Column("digest", String(64), nullable=False, unique=True),
    Column("lane_id", Integer, ForeignKey(lanes.c.lane_id), nullable=False),
    Column("name", TEXT, nullable=False),
    Column("short_name", TEXT, nullable=False),
    Column("params", TEXT, nullable=False),
    Index("kernelscope_series_by_lane", "lane_id"),
)

runs = _table(
    "runs",
    Column("run_id", Integer, primary_key=True),
    Column("digest", String(64), nullable=False, unique=True),
    Column("content_digest", String(64), nullable=False),
    Column("lane_id", Integer, ForeignKey(lanes.c.lane_id), nullable=False),
    Column("branch_id", Integer, ForeignKey(branches.c.branch_id), nullable=False),
    Column("commit_hash", TEXT),
    Column("run_time", TIME, nullable=False),
    Column("run_name", TEXT, nullable=False),
    Column("source", TEXT, nullable=False),
    Column("node", TEXT),
    Column("environment", TEXT),
    Column("tools", TEXT, nullable=False),
    Column("cases", Integer, nullable=False),
    Column("failed", Integer, nullable=False),
    Index("kernelscope_runs_by_time", "run_time", "run_id"),
    Index("kernelscope_runs_by_branch", "branch_id", "run_time", "run_id"),
    Index("kernelscope_runs_by_lane", "lane_id", "branch_id", "run_time", "run_id"),
    Index("kernelscope_runs_by_content", "content_digest"),
)

_table(
    "results",
    Column("run_id", Integer, ForeignKey(runs.c.run_id), primary_key=True),
    Column("ordinal", Integer, primary_key=True),
    Column("series_id", Integer, ForeignKey(series.c.series_id), nullable=False),
    Column("branch_id", Integer, nullable=False),
    Column("run_time", TIME, nullable=False),
    Column("status", String(16), nullable=False),
    Column("reason", TEXT),
    Column("time_ns", Double),
    Column("calls", BigInteger, nullable=False),
    Column("stddev_ns", Double),
    Column("flops_per_s", Double),
    Column("dram_bytes_per_s", Double),
    Column("pct_of_roof", Double),
    Column("metrics", TEXT, nullable=False),
    Index("kernelscope_results_by_series", "series_id", "branch_id", "run_time", "run_id"),
)

_table(
    "acceptances",
    Column("acceptance_id", Integer, primary_key=True),
    Column("series_id", Integer, ForeignKey(series.c.series_id), nullable=False),
    Column("branch_id", Integer, ForeignKey(branches.c.branch_id), nullable=False),
    Column("earlier_ns", Double, nullable=False),
    Column("accepted_ns", Double, nullable=False),
    Column("commit_hash", TEXT),
    Column("note", TEXT),
    Column("accepted_time", TIME, nullable=False),
    Column("after_run_id", Integer, nullable=False),
    Index("kernelscope_acceptances_by_branch", "branch_id", "series_id"),
)
