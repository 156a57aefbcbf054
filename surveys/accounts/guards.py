"""Every view declares who may call it. One that does not is never run."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from surveys.accounts.sessions import author_address

View = Callable[..., HttpResponseBase]


def declare(view: View, policy: str) -> View:
    view.policy = policy  # type: ignore[attr-defined]
    return view


def public(view: View) -> View:
    return declare(view, "public")


def for_staff(view: View) -> View:
    """For anyone signed in as staff, about their own account only."""
    return declare(login_required(view), "staff")


def for_authors(view: View) -> View:
    """Call the view with the signed-in author's address as its second argument."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if address := author_address(request):
            return view(request, address, **kwargs)
        return redirect("author_sign_in")

    return declare(guarded, "author")


class GuardMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: View, *_: Any) -> None:
        if not hasattr(view, "policy"):
            raise PermissionDenied

    def process_response(self, request: HttpRequest, reply: HttpResponseBase) -> HttpResponseBase:
        reply["Cache-Control"] = "no-store"  # Nearly every page is secret, so none is cached.
        return reply
