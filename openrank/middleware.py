"""What happens to a request before any view: health probes and size limits."""

from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from surveys.jobs.health import worker_is_alive
from surveys.tables.limits import FILE_BYTES, MEGABYTE

UPLOAD_BYTES = 2 * FILE_BYTES


class HealthMiddleware(MiddlewareMixin):
    """Answers probes first, since they come over plain HTTP and under any host name.

    /healthz fails when this server cannot take a ranking; /readyz, also when no job is being run.
    """

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if request.path not in ("/healthz", "/readyz"):
            return None
        try:
            state = {"database": True, "worker": worker_is_alive()}
        except (DatabaseError, InterfaceError):
            state = {"database": False, "worker": False}
        is_well = state["database" if request.path == "/healthz" else "worker"]
        return JsonResponse(
            state, status=200 if is_well else 503, headers={"Cache-Control": "no-store"}
        )


class RequestLimitsMiddleware(MiddlewareMixin):
    """Refuses a body by its stated length, before any of it is read or spooled to disk."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        is_api = request.path.startswith("/api/")  # It reads a body only after its token.
        is_upload = "/imports/" in request.path and (is_api or request.user.is_authenticated)
        limit = UPLOAD_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdecimal() and int(length) > limit:
            status, code = 413, "too_large"
            reason = f"The request is larger than the limit of {limit // MEGABYTE} MB."
        elif "%00" in request.get_full_path():  # PostgreSQL cannot even compare such text.
            status, code, reason = 400, "invalid", "The address holds a null character."
        else:
            return None
        if is_api:
            return JsonResponse({"error": {"code": code, "message": reason}}, status=status)
        return render(request, "400.html", {"reason": reason}, status=status)
