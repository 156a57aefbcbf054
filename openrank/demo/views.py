"""The demo's mail page, and the files that take its open conference through the loop."""

import email
import email.policy
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from surveys.conferences.guards import requires
from surveys.conferences.policy import Access, Action

SHOWN = 50
SEPARATOR = b"\n" + b"-" * 79 + b"\n"  # What Django's file backend puts after each message.


@requires(Action.ORGANIZE)
def mailbox(request: HttpRequest, access: Access) -> HttpResponse:
    wanted = request.GET.get("to", "").strip().lower()
    letters = islice((letter for letter in _newest_first() if wanted in letter["to"]), SHOWN)
    files = sorted((path.stem for path in _files().glob("*.csv")), reverse=True)
    context = {"letters": list(letters), "files": files, "wanted": wanted, "shown": SHOWN}
    return render(request, "demo/mailbox.html", context)


@requires(Action.ORGANIZE)
def invented_file(request: HttpRequest, access: Access, name: str) -> FileResponse:
    path = _files() / f"{name}.csv"
    if not path.exists():
        raise Http404
    return FileResponse(path.open("rb"), as_attachment=True)


def _files() -> Path:
    return settings.DATA_FOLDER / "files"


def _newest_first() -> Iterator[dict[str, str]]:
    for path in sorted(Path(settings.EMAIL_FILE_PATH).glob("*.log"), reverse=True):
        for raw in reversed(path.read_bytes().split(SEPARATOR)[:-1]):
            message = email.message_from_bytes(raw, policy=email.policy.default)
            yield {
                "to": str(message["To"]),
                "subject": str(message["Subject"]),
                "body": message.get_content(),
            }
