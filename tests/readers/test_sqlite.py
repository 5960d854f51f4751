"""Opening synthetic SQLite files."""

import gzip
import shutil
import sqlite3
from contextlib import closing

import pytest

from kernelscope.errors import InputError
from kernelscope.readers.sqlite import is_database, mentions, open_database
from kernelscope.readers.text import InputFile

FILL = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) INSERT INTO launches SELECT i FROM n"


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "odd ?#% name.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"CREATE TABLE launches (id); {FILL}")
    return path


def total(path):
    before = {each: each.read_bytes() for each in path.parent.iterdir()}
    with open_database(InputFile(path)) as database:
        (found,) = database.execute("SELECT sum(id) FROM launches").fetchone()
    assert before == {each: each.read_bytes() for each in path.parent.iterdir()}
    return found


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_reads_without_writing(path, pack):
    path.write_bytes(pack(path.read_bytes()))
    assert total(path) == 12_502_500
    assert mentions(InputFile(path), "other", "launches")
    assert not mentions(InputFile(path), "other")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("PRAGMA journal_mode = WAL; INSERT INTO launches VALUES (1)", 12_502_501),
        ("PRAGMA cache_size = 1; BEGIN; UPDATE launches SET id = 0", 12_502_500),
    ],
)
def test_a_killed_writer_leaves_what_it_committed(path, tmp_path_factory, script, expected):
    folder = tmp_path_factory.mktemp("killed")
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
        shutil.copytree(path.parent, folder, dirs_exist_ok=True)
    assert total(folder / path.name) == expected


def test_a_cut_off_file_is_recognised_and_refused(path):
    path.write_bytes(path.read_bytes()[:-100])
    assert mentions(InputFile(path), "launches")
    with pytest.raises(InputError, match="cut off"):
        total(path)


def test_damage_names_the_file(path):
    stored = path.read_bytes()
    path.write_bytes(stored[:4096].ljust(len(stored), b"\xff"))
    with pytest.raises(InputError, match=r"name\.db: the database is damaged"):
        total(path)


def test_damaged_gzip_is_no_database(path):
    path.write_bytes(b"\x1f\x8b" + b"x" * 50)
    assert not is_database(InputFile(path))
