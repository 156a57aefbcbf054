"""Storing and streaming the files that jobs read and write."""

from typing import IO

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from surveys.jobs.models import FilePart, StoredFile
from surveys.jobs.turns import taking_turns

PART_BYTES = 1 << 20  # One short transaction each, so that SQLite's other writers get a turn.


def store_file(conference_id: int, name: str, source: IO[bytes]) -> StoredFile:
    file = StoredFile.objects.create(conference_id=conference_id, name=name[-255:])
    for content in taking_turns(iter(lambda: source.read(PART_BYTES), b"")):
        FilePart.objects.create(file=file, content=content)
        file.size += len(content)
    file.save(update_fields=["size"])
    return file


def delete_files(files: QuerySet[StoredFile]) -> None:
    parts = list(FilePart.objects.filter(file__in=files).values_list("pk", flat=True))
    for part in taking_turns(parts):
        FilePart.objects.filter(pk=part).delete()
    files.delete()


def download(file: StoredFile, content_type: str) -> StreamingHttpResponse:
    headers = {
        "Content-Length": str(file.size),
        "Content-Disposition": content_disposition_header(True, file.name) or "attachment",
    }
    return StreamingHttpResponse(file.chunks(), content_type=content_type, headers=headers)
