"""The production settings, on a throw-away data folder.

With DATABASE_URL and REDIS_URL set, the suite runs on PostgreSQL and Redis.
"""

import atexit
import os
import shutil
import tempfile
from urllib.parse import urlsplit

os.environ["OPENRANK_DATA"] = tempfile.mkdtemp(prefix="openrank-tests-")
os.environ["OPENRANK_URL"] = "http://localhost"
os.environ["OPENREVIEW_URL"] = ""  # No test can reach the real service.
if (_redis := os.environ.get("REDIS_URL")) and (_worker := os.environ.get("PYTEST_XDIST_WORKER")):
    # Each test process has a database of its own, so it needs a queue of its own.
    os.environ["REDIS_URL"] = urlsplit(_redis)._replace(path=f"/{int(_worker[2:]) + 1}").geturl()
atexit.register(shutil.rmtree, os.environ["OPENRANK_DATA"], ignore_errors=True)

from openrank.settings import *  # noqa: E402, F403
from openrank.settings import DATA_FOLDER, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, not memory: workers in other processes share it.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_FOLDER / "test.sqlite3")}
DATABASES["default"]["CONN_MAX_AGE"] = 0
MAIL_IS_CONFIGURED = True
