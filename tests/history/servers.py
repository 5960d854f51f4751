"""Real servers of the tests' own, each in a temporary folder and on a free port of 127.0.0.1."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from kernelscope.history.tunnel import free_port, is_listening
from kernelscope.history.urls import parsed_url
from tests.support import program

PASSWORD = "s3cret-of-the-tests"
# PostgreSQL refuses to run as root, and sshd would need a folder of the system's.
ACCOUNT = pwd.getpwnam("daemon") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
AS_ACCOUNT = {"user": ACCOUNT.pw_uid, "group": ACCOUNT.pw_gid, "extra_groups": []} if os.geteuid() == 0 else {}


@contextmanager
def connected(url):
    """A connection that goes round the store."""
    no_tls = {"ssl_disabled": True} if url.startswith("mariadb") else {}  # loading certificates is slow
    engine = sa.create_engine(parsed_url(url), isolation_level="AUTOCOMMIT", poolclass=sa.NullPool, connect_args=no_tls)
    with engine.connect() as connection:
        yield connection


def sql(url, *statements):
    """The rows of the last statement."""
    with connected(url) as connection:
        result = [connection.exec_driver_sql(statement) for statement in statements][-1]
        return [tuple(row) for row in result] if result.returns_rows else None


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


class DatabaseServer:
    def __init__(self, address, own_database, options=""):
        self.address, self.options, self.admin_url = address, options, f"{address}/{own_database}"
        self.numbers = itertools.count()

    def answers(self):
        try:
            return bool(sql(self.admin_url, "SELECT 1"))
        except sa.exc.OperationalError:
            return False

    def new_database(self):
        name = f"history{next(self.numbers)}"
        sql(self.admin_url, f"CREATE DATABASE {name} {self.options}")
        return f"{self.address}/{name}"


@contextmanager
def _folder():
    # Not pytest's, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="kernelscope-") as name:
        os.chown(name, ACCOUNT.pw_uid, -1)
        yield Path(name)


def _run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **AS_ACCOUNT)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def _serving(folder, command, ready, stop):
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **AS_ACCOUNT)
    try:
        wait_until(lambda: server.poll() is not None or ready())
        assert server.poll() is None, (folder / "log").read_text()
        yield
    finally:
        server.send_signal(stop)
        server.wait()


@contextmanager
def postgresql():
    debians = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")), reverse=True)
    initdb, port = Path(program("initdb", *debians)).resolve(), free_port()
    with _folder() as folder:
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        options = ["--username=tester", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]
        _run(folder, initdb, "--no-sync", *options, "--wal-segsize=1", "data")
        settings = [f"--port={port}", "--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--fsync=off"]
        settings += ["--default_transaction_isolation=serializable", "--timezone=Asia/Tokyo"]  # awkward on purpose
        server = DatabaseServer(f"postgresql://tester:{PASSWORD}@127.0.0.1:{port}", "postgres")
        with _serving(folder, [initdb.with_name("postgres"), "-D", "data", *settings], server.answers, signal.SIGQUIT):
            yield server


@contextmanager
def mariadb():
    daemon, port = program("mariadbd", "/usr/sbin/mariadbd"), free_port()
    with _folder() as folder:
        (folder / "data").mkdir()
        shutil.chown(folder / "data", ACCOUNT.pw_uid)
        common = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}", "--innodb-log-file-size=16M"]
        common += ["--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync", "--skip-name-resolve"]
        _run(folder, program("mariadb-install-db"), *common, "--skip-test-db")
        grant = f"GRANT ALL ON *.* TO tester@'127.0.0.1' IDENTIFIED BY '{PASSWORD}' WITH GRANT OPTION;\n"
        (folder / "init.sql").write_text(grant)
        (folder / "init.sql").chmod(0o644)
        settings = [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={folder}/socket"]
        settings += [f"--init-file={folder}/init.sql", "--default-storage-engine=MyISAM"]  # awkward on purpose
        server = DatabaseServer(f"mariadb://tester:{PASSWORD}@127.0.0.1:{port}", "mysql", "CHARACTER SET latin1")
        with _serving(folder, [daemon, *common, *settings], server.answers, signal.SIGKILL):
            yield server


@contextmanager
def sshd(client_folder):
    """Gives the port, and a client's config that has the alias `jump`."""
    daemon, keygen, port = program("sshd", "/usr/sbin/sshd"), program("ssh-keygen"), free_port()
    new_key = [keygen, "-q", "-t", "ed25519", "-N", "", "-f"]
    with _folder() as folder:
        _run(folder, *new_key, "host")
        subprocess.run([*new_key, client_folder / "key"], check=True)
        shutil.copyfile(client_folder / "key.pub", folder / "authorized")
        (folder / "authorized").chmod(0o644)
        (client_folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
        (client_folder / "config").write_text(
            f"IdentityFile {client_folder}/key\nIdentitiesOnly yes\nIdentityAgent none\n"
            f"UserKnownHostsFile {client_folder}/known\nGlobalKnownHostsFile /dev/null\n"
            f"Host jump\nHostName 127.0.0.1\nPort {port}\nUser {ACCOUNT.pw_name}\n"
        )
        options = [f"ListenAddress=127.0.0.1:{port}", f"HostKey={folder}/host", "PidFile=none", "StrictModes=no"]
        options += [f"AuthorizedKeysFile={folder}/authorized", "PasswordAuthentication=no", "PermitOpen=127.0.0.1:*"]
        options += ["KbdInteractiveAuthentication=no", "MaxSessions=0"]  # forwarding only
        command = [daemon, "-D", "-e", "-f", "/dev/null", *(f"-o{option}" for option in options)]
        with _serving(folder, command, lambda: is_listening(port), signal.SIGTERM):
            yield port, client_folder / "config"
