"""Running `openrank demo` as its own process."""

import subprocess
from contextlib import contextmanager

import psutil
import requests

from tests.operations.installation import is_gone
from tests.servers import eventually, free_port

ROLES = ["author", "ac", "sac", "pc", "organizer", "analyst"]


@contextmanager
def demo(command, folder, *options):
    """Yield the demo's address and a signed-in session for each role. It must then stop cleanly."""
    port = free_port()
    arguments = [*command, "demo", "--port", str(port), *map(str, options)]
    environment = {"PATH": "/usr/bin:/bin", "TMPDIR": str(folder)}
    process = psutil.Popen(
        arguments, stdout=subprocess.PIPE, text=True, cwd=folder, env=environment
    )
    try:
        links = dict(process.stdout.readline().split() for _ in ROLES)
        assert list(links) == ROLES
        family = process.children(recursive=True)
        yield f"http://127.0.0.1:{port}", {role: signed_in(links[role]) for role in ROLES}
    finally:
        process.terminate()
        process.communicate()
    assert process.returncode == 0
    assert eventually(lambda: all(map(is_gone, family)))
    assert not list(folder.glob("openrank-demo-*"))


def signed_in(link):
    session = requests.Session()
    session.get(link)
    post(session, link)
    return session


def post(session, url):
    reply = session.post(url, {"csrfmiddlewaretoken": session.cookies["csrftoken"]})
    reply.raise_for_status()
