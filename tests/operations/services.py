"""PostgreSQL and Redis servers of our own, on free loopback ports, to stop and start at will.

`python -m tests.operations.services make test` runs a command with their URLs in its environment.
"""

import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import psycopg
import pytest
import redis

from tests.servers import eventually, free_port


def program(name):
    """Find a server's program, also where Debian keeps it off the PATH, or skip the test."""
    folders = [os.environ["PATH"], "/usr/sbin", *Path("/usr/lib/postgresql").glob("*/bin")]
    path = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return path or pytest.skip(f"{name} is not installed.")


class Service:
    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="openrank-service-"))
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def launch(self, *command, **options):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen([*map(str, command)], cwd=self.folder, **quiet, **options)
        eventually(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, f"{command[0]} did not start."


class Postgres(Service):
    _numbers = count(1)

    def __init__(self):
        initdb = program("initdb")
        super().__init__()
        self.account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid}
        self.hand_over(self.folder)
        options = ["--username=openrank", "--auth=trust", "--encoding=UTF8", "--locale=C"]
        subprocess.run(
            [initdb, "--pgdata=data", "--no-sync", *options],
            cwd=self.folder,
            check=True,
            capture_output=True,
            **self.account,
        )

    def hand_over(self, folder):
        if self.account:
            shutil.chown(folder, **self.account)

    def start(self):
        where = ("-h", "127.0.0.1", "-p", self.port, "-k", "")
        self.launch(program("postgres"), "-D", "data", *where, **self.account)

    def crash(self):
        """Stop with no checkpoint, so that the next start has to recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def answers(self):
        with suppress(psycopg.OperationalError):
            self.execute("SELECT 1")
            return True
        return False

    def url(self, database):
        return f"postgres://openrank@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, options=""):
        name = f"openrank{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)


class Redis(Service):
    def __init__(self):
        self._program = program("redis-server")
        super().__init__()
        self._numbers = count()

    def start(self):
        where = ("--bind", "127.0.0.1", "--port", self.port)
        self.launch(self._program, *where, "--save", "", "--databases", 100)

    def crash(self):
        self.process.kill()
        self.process.wait()

    def answers(self):
        with suppress(redis.ConnectionError), redis.Redis("127.0.0.1", self.port) as client:
            return client.ping()
        return False

    def new_database(self):
        return f"redis://127.0.0.1:{self.port}/{next(self._numbers)}"


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as broker:
        urls = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": broker.new_database()}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | urls))
