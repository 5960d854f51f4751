import pytest

from . import servers

# One worker takes all the tests of a server, so that it starts once.
SERVERS = [pytest.param(kind, marks=pytest.mark.xdist_group(kind)) for kind in ("postgresql", "mariadb")]


@pytest.fixture(scope="session")
def postgresql():
    with servers.postgresql() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with servers.mariadb() as server:
        yield server


@pytest.fixture(params=["sqlite", *SERVERS])
def db_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return str(tmp_path / "history.db")
    return request.getfixturevalue(request.param).new_database()


@pytest.fixture(params=SERVERS)
def server(request):
    return request.getfixturevalue(request.param)
