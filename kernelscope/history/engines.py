"""What differs between SQLite, PostgreSQL and MySQL: how to connect, and how writers take turns."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from ..errors import HistoryError
from .tunnel import Tunnel

CONNECT_TIMEOUT_S = 10
LOCK_TIMEOUT_S = 300
_POSTGRES_LOCK = int.from_bytes(b"kernelsc", "big")
_MYSQL_LOCK = "CONCAT('kernelscope.', LEFT(DATABASE(), 52))"  # names are server-wide, and of 64 characters at most


def sqlite_engine(path: Path, writable: bool) -> sa.Engine:
    def connect() -> sqlite3.Connection:
        if writable:
            path.parent.mkdir(parents=True, exist_ok=True)
        # Not mode=ro, which cannot roll back what a killed writer left. mode=rw opens read-only files too.
        uri = f"{path.as_uri()}?mode={'rwc' if writable else 'rw'}"
        connection = sqlite3.connect(uri, uri=True, timeout=LOCK_TIMEOUT_S, isolation_level=None)
        connection.execute("PRAGMA foreign_keys = ON" if writable else "PRAGMA query_only = ON")
        return connection

    return sa.create_engine("sqlite://", creator=connect, poolclass=sa.NullPool)


def server_engine(url: sa.URL, tunnel: Tunnel | None) -> sa.Engine:
    postgres = url.get_backend_name() == "postgresql"
    try:
        # Under a stricter level, a PostgreSQL writer would not see what was stored while it waited for its turn.
        options = {"isolation_level": "READ COMMITTED"} if postgres else {}
        engine = sa.create_engine(url, pool_pre_ping=True, **options)
    except ImportError:
        driver, extra = ("psycopg", "postgres") if postgres else ("pymysql", "mysql")
        raise HistoryError(f"This database needs the driver {driver}. Run: pip install '.[{extra}]'") from None

    @sa.event.listens_for(engine, "do_connect")
    def connect(dialect: Any, _record: object, _arguments: object, from_url: dict[str, Any]) -> Any:
        settings = {"connect_timeout": CONNECT_TIMEOUT_S, **from_url}
        if tunnel:  # with hostaddr, TLS still checks the host's own name
            settings |= {"hostaddr" if postgres else "host": "127.0.0.1", "port": tunnel.local_port()}
        return (_connect_postgres if postgres else _connect_mysql)(dialect.loaded_dbapi, settings)

    return engine


def _connect_postgres(driver: Any, settings: dict[str, Any]) -> Any:
    notice_silence = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
    return driver.connect(**notice_silence | settings | {"client_encoding": "utf8", "prepare_threshold": None})


def _connect_mysql(driver: Any, settings: dict[str, Any]) -> Any:
    # PyMySQL's connect_timeout does not cover the greeting, and its read timeout has no public setter.
    ours = {"charset": "utf8mb4", "read_timeout": settings["connect_timeout"], "write_timeout": LOCK_TIMEOUT_S}
    if isinstance(password := settings.get("password"), str):
        ours["password"] = password.encode()  # PyMySQL would use Latin-1
    connection = driver.connect(**settings | ours)
    connection._read_timeout = settings.get("read_timeout", 2 * LOCK_TIMEOUT_S)
    return connection


@contextmanager
def sole_writer(connection: sa.Connection) -> Iterator[None]:
    """One transaction, with no other writer beside it: so no deadlock, and ids grow in the order of commits.

    The lock needs no table, and ends with the connection. A server drops a writer that falls silent.
    """
    run, dialect = connection.exec_driver_sql, connection.dialect.name
    if dialect == "sqlite":
        run("BEGIN IMMEDIATE")
    elif dialect == "postgresql":
        run(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT_S}s'")
        run(f"SET LOCAL idle_in_transaction_session_timeout = '{LOCK_TIMEOUT_S}s'")
        run(f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})")
    else:
        run(f"SET SESSION wait_timeout = {LOCK_TIMEOUT_S}")
        if not run(f"SELECT GET_LOCK({_MYSQL_LOCK}, {LOCK_TIMEOUT_S})").scalar():
            raise TimeoutError("lock timeout")
    try:
        yield
        connection.commit()
    except BaseException:
        connection.invalidate()  # closing rolls back, and frees the lock
        raise
    if dialect == "mysql":
        with suppress(DBAPIError):  # the add is stored, and a lost connection frees the lock too
            run(f"SELECT RELEASE_LOCK({_MYSQL_LOCK})")
