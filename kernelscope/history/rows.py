"""Turns records into rows of the tables, and back."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa
from msgspec import Struct, structs

from .columns import escaped
from .records import Acceptance, Entry, Lane, Measurement, Origin, Series, digest

T = TypeVar("T")
S = TypeVar("S", bound=Struct)

_COLUMN_OF_FIELD: dict[type, dict[str, str]] = {
    Lane: {"arch": "architecture", "rank": "process_rank"},
    Origin: {"name": "run_name", "commit": "commit_hash", "time": "run_time"},
    Series: {"key": "digest"},
    Measurement: {"count": "calls"},
    Acceptance: {"series_key": "digest", "commit": "commit_hash", "time": "accepted_time"},
}


def row_of(record: Struct, without: Iterable[str] = ()) -> dict[str, Any]:
    columns = _COLUMN_OF_FIELD[type(record)]
    return {columns.get(name, name): value for name, value in structs.asdict(record).items() if name not in without}


def record_of(kind: type[S], row: sa.RowMapping, **given: object) -> S:
    columns = _COLUMN_OF_FIELD[kind]
    return kind(**{name: row[columns.get(name, name)] for name in kind.__struct_fields__ if name not in given}, **given)


def branch_digest(branch: str) -> str:
    return digest(escaped(branch))


def lane_digest(lane: Lane) -> str:
    return _as_stored(lane).key


def entry_digest(entry: Entry) -> str:
    return structs.replace(entry, origin=_as_stored(entry.origin)).key


def _as_stored(record: S) -> S:
    """A digest cannot be made of a lone surrogate."""
    texts = {name: escaped(value) for name, value in structs.asdict(record).items() if isinstance(value, str)}
    return structs.replace(record, **texts)


def batches(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Keeps a statement below every database's limit on parameters."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def ids_by_digest(connection: sa.Connection, table: sa.Table, digests: Iterable[str]) -> dict[str, int]:
    query = sa.select(table.c.digest, *table.primary_key)
    found = (connection.execute(query.where(table.c.digest.in_(batch))).all() for batch in batches(digests))
    return {row[0]: row[1] for rows in found for row in rows}
