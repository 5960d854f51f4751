"""Stores runs and acceptances. The caller is the only writer, so what is found missing stays missing."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from ..errors import HistoryError
from . import schema
from .records import Acceptance, Entry
from .rows import branch_digest, entry_digest, ids_by_digest, lane_digest, row_of


def insert_entry(connection: sa.Connection, entry: Entry) -> tuple[int, bool]:
    key, measurements = entry_digest(entry), entry.measurements
    if stored := ids_by_digest(connection, schema.runs, [key]):
        return stored[key], False
    lane_id = _id(connection, schema.lanes, lane_digest(entry.lane), row_of(entry.lane))
    branch_id = _branch_id(connection, entry.origin.branch)
    run = row_of(entry.origin, without=["branch"]) | {
        "content_digest": entry.content,
        "lane_id": lane_id,
        "branch_id": branch_id,
        "cases": len(measurements),
        "failed": sum(each.status == "failed" for each in measurements),
    }
    run_id = _id(connection, schema.runs, key, run)
    series = {each.series.key: row_of(each.series) | {"lane_id": lane_id} for each in measurements}
    series_ids = _ids(connection, schema.series, series)
    of_run = {"run_id": run_id, "branch_id": branch_id, "run_time": entry.origin.time}
    results = [
        row_of(each, without=["series"]) | of_run | {"ordinal": ordinal, "series_id": series_ids[each.series.key]}
        for ordinal, each in enumerate(measurements)
    ]
    _insert(connection, schema.results, results)
    return run_id, True


def insert_acceptances(connection: sa.Connection, acceptances: Sequence[Acceptance]) -> None:
    keys = {each.series_key for each in acceptances}
    series_ids = ids_by_digest(connection, schema.series, keys)
    if keys - series_ids.keys():
        raise HistoryError("A case that has no history cannot be accepted. Add a run of it first.")
    branch_ids = {branch: _branch_id(connection, branch) for branch in {each.branch for each in acceptances}}
    last_run = connection.scalar(sa.select(sa.func.max(schema.runs.c.run_id))) or 0
    rows = [
        row_of(each, without=["series_key", "branch"])
        | {"series_id": series_ids[each.series_key], "branch_id": branch_ids[each.branch], "after_run_id": last_run}
        for each in acceptances
    ]
    _insert(connection, schema.acceptances, rows)


def _branch_id(connection: sa.Connection, branch: str) -> int:
    return _id(connection, schema.branches, branch_digest(branch), {"branch": branch})


def _id(connection: sa.Connection, table: sa.Table, key: str, row: dict[str, Any]) -> int:
    return _ids(connection, table, {key: row})[key]


def _ids(connection: sa.Connection, table: sa.Table, rows: dict[str, dict[str, Any]]) -> dict[str, int]:
    """The ids of rows by their digests, after inserting those that are missing."""
    ids = ids_by_digest(connection, table, rows)
    missing = [key for key in rows if key not in ids]
    _insert(connection, table, [rows[key] | {"digest": key} for key in missing])
    return ids | ids_by_digest(connection, table, missing)


def _insert(connection: sa.Connection, table: sa.Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(table.insert(), rows)
