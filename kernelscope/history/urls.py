"""Reads the address of a database, and keeps its password out of sight."""

import re
from pathlib import Path
from urllib.parse import unquote

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from ..errors import HistoryError

_DRIVERS = {
    "sqlite": "sqlite",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
}
_SCHEME = re.compile(r"\s*[\w+]+://")
_SECRET_OPTION = re.compile(r"(?:^|[?&;\s])\w*(?:pass|pwd|secret|token)\w*\s*=", re.I)
_PLAIN_PATH = re.compile(r"/(?!/)|[.~]|[A-Za-z]:[\\/]")
_LIKE_A_URL = re.compile(r"://|:.*@|^\W*(?:jdbc:)?(?:sqlite|postgres|postgresql|mysql|mariadb)(?:\+\w+)?(?::|//)", re.S)
_PORT_AND_PATH = re.compile(r"(?:[\da-f:]*\]:?)?\d*(?:[/?]|$)")  # perhaps after the rest of an IPv6 address
_FORMS = (
    "Give the path of a SQLite file, postgresql://USER:PASSWORD@HOST:PORT/DATABASE or the same with mysql://, "
    "and percent-encode special characters."
)


def _is_path(text: str) -> bool:
    """A mistyped URL must not become a file that is named after its password."""
    return bool(_PLAIN_PATH.match(text)) or not (_LIKE_A_URL.search(text) or _SECRET_OPTION.search(text))


def _secret_spans(url: str) -> list[tuple[int, int]]:
    """All that could be a password under any reading of the URL, in order."""
    if _is_path(url):
        return []
    spans = [(option.end(), len(url))] if (option := _SECRET_OPTION.search(url)) else []
    scheme = _SCHEME.match(url)
    colon, at = url.find(":", scheme.end() if scheme else 0), url.rfind("@")
    if colon < 0 or url.startswith("sqlite:///"):
        return spans
    if colon < at:
        spans.append((colon + 1, at))
    elif at < 0 and not _PORT_AND_PATH.match(url, colon + 1):
        spans.append((colon + 1, len(url)))
    return sorted(spans)


def shown_url(url: str) -> str:
    """Safe to print, even where the URL is malformed."""
    shown, position = "", 0
    for start, end in _secret_spans(url):
        if start > position:
            shown += url[position:start] + "***"
        position = max(position, end)
    return shown + url[position:]


def without_secrets(message: str, url: str) -> str:
    """A driver may quote a piece of a password that it took for an option."""
    secrets = [url[start:end] for start, end in _secret_spans(url)]
    pieces = [piece for secret in secrets for piece in (secret, unquote(secret), *re.split("[&=]", secret)) if piece]
    for piece in sorted(pieces, key=len, reverse=True):
        message = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "***", message)
    return message


def parsed_url(text: str) -> URL:
    """With our driver filled in, and a SQLite file's path made absolute."""
    try:
        url = URL.create("sqlite", database=text) if _is_path(text) else _split(text.strip())
    except (ArgumentError, ValueError):
        raise HistoryError(f"The database's URL is malformed. {_FORMS}") from None
    driver = _DRIVERS.get(url.get_backend_name().lower())
    if driver is None:
        raise HistoryError(f"{shown_url(text)} is not a kind of database that can hold the history. {_FORMS}")
    if not url.database or url.database == ":memory:":
        raise HistoryError(f"'{shown_url(text)}' names no database. {_FORMS}")
    if driver == "sqlite":
        if url.host or url.username:
            raise HistoryError(f"{shown_url(text)} names a host, but SQLite is a file. Give its plain path.")
        return URL.create(driver, database=str(Path(url.database).expanduser().absolute()))
    return url.set(drivername=driver)


def _split(text: str) -> URL:
    """The last @ ends the password, so that no part of one is taken for a host."""
    scheme, _, rest = text.partition("://")
    if "\0" in unquote(text):
        raise ValueError
    if scheme.startswith("sqlite"):
        return make_url(text)
    option = _SECRET_OPTION.search(rest)
    at = rest.rfind("@", 0, option.start() if option else None)
    user, _, password = rest[: max(at, 0)].partition(":")
    url = make_url(f"{scheme}://{rest[at + 1 :].replace('@', '%40')}")
    if url.port is not None and not 0 < url.port < 65536:
        raise ValueError
    return url.set(username=unquote(user) or None, password=unquote(password) or None)
