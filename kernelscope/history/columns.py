"""Column types that give back what they were given, on every database."""

import json
import math
import re
from datetime import datetime, timezone
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

_UNSTORABLE = re.compile("[\0\ud800-\udfff␛]")
_ESCAPED = re.compile("␛([0-9a-f]{4})")


def escaped(text: str) -> str:
    """PostgreSQL takes no NUL and UTF-8 no lone surrogate, so they become ␛ and four hex digits, as does ␛."""
    return _UNSTORABLE.sub(lambda found: f"␛{ord(found[0]):04x}", text)


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)


class AnyText(sa.TypeDecorator[str]):
    impl = sa.Text
    cache_ok = True

    def load_dialect_impl(self, dialect: sa.Dialect) -> sa.types.TypeEngine[Any]:
        return mysql.LONGTEXT() if dialect.name == "mysql" else sa.Text()

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> Any:
        return value and escaped(value)

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return value and _unescaped(value)


class JsonText(AnyText):
    """The databases' own JSON types reorder keys and refuse some strings."""

    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> Any:
        return escaped(json.dumps(value, ensure_ascii=False))

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return json.loads(_unescaped(value))


class Figure(sa.TypeDecorator[float]):
    """NaN and infinity are unknown, so NULL."""

    impl = sa.Double
    cache_ok = True

    def process_bind_param(self, value: float | None, dialect: sa.Dialect) -> float | None:
        return float(value) if value is not None and math.isfinite(value) else None


class UtcTime(sa.TypeDecorator[datetime]):
    """Stored without a zone, so that no server's setting can shift it."""

    impl = sa.DateTime
    cache_ok = True

    def load_dialect_impl(self, dialect: sa.Dialect) -> sa.types.TypeEngine[Any]:
        return mysql.DATETIME(fsp=6) if dialect.name == "mysql" else sa.DateTime()

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(timezone.utc).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=timezone.utc)
