"""Which status and code each refusal gets."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import Http404
from rest_framework.exceptions import APIException, ValidationError

from openrank.api.errors import ApiError
from openrank.api.needs import OutOfScope
from scoring.committee.oversight import NoSuchPaper
from surveys.conferences.policy import Denied, NeedsDeclaration, NeedsSecondFactor
from surveys.errors import OpenRankError
from surveys.rounds.participants import NoSuchSurvey
from surveys.rounds.responses import Invalid, Stale
from surveys.rounds.storage import Closed, NotSaved

MOST_FIELDS_NAMED = 50
REFUSALS: dict[type, tuple[int, str]] = {
    OutOfScope: (403, "out_of_scope"),
    NeedsSecondFactor: (403, "needs_second_factor"),
    NeedsDeclaration: (403, "needs_declaration"),
    Denied: (403, ""),
    NoSuchPaper: (404, ""),
    NoSuchSurvey: (404, ""),
    Closed: (409, "closed"),
    Stale: (409, "stale"),
    NotSaved: (503, ""),
    OpenRankError: (409, ""),
}


def explain(error: Exception) -> ApiError:
    """Return what the client is told. A crash or an outage is left to the middleware."""
    match error:
        case ApiError():
            return error
        case Invalid():
            return _invalid((_response_field(name), text) for name, text in error.problems.items())
        case OpenRankError():
            status, code = next(REFUSALS[kind] for kind in type(error).mro() if kind in REFUSALS)
            return ApiError(status, str(error), code=code)
        case ValidationError():
            return _invalid(_problems(error.detail))
        case APIException():
            return ApiError(error.status_code, str(error.detail))
        case Http404():
            return ApiError(404)
        case SuspiciousOperation():
            return ApiError(400, "The request has too many fields or files, or too long a field.")
    raise error


def _invalid(problems: Iterator[tuple[str, str]]) -> ApiError:
    fields = defaultdict(list)
    for name, text in islice(problems, MOST_FIELDS_NAMED):
        fields[name].append(text)
    message = " ".join(f"{name}: {' '.join(texts)}" for name, texts in fields.items())
    return ApiError(400, message, fields=fields)


def _problems(detail: Any, *path: str) -> Iterator[tuple[str, str]]:
    """Flatten nested problems, naming each field by its path, such as `ranking.0.1`."""
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _problems(inner, *path, str(name))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _problems(inner, *path)
    else:
        yield ".".join(path), str(detail)


def _response_field(name: str) -> str:
    return f"answers.{name[2:]}" if name.startswith("q_") else name
