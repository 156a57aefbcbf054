"""Routes that load Django REST framework on their first call, so that pages never pay for it."""

from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.urls import URLPattern, path
from django.utils.module_loading import import_string

from openrank.api.needs import Need
from surveys.accounts.guards import View


class Route:
    """A view. `needs` holds, for each HTTP method that it answers, what the caller must have."""

    policy = "token"
    csrf_exempt = True  # No cookie counts here.

    def __init__(self, endpoint: str, needs: dict[str, Need]) -> None:
        self.endpoint, self.needs = endpoint, needs

    @cached_property
    def view(self) -> View:
        endpoint = import_string(f"openrank.api.endpoints.{self.endpoint}")
        return endpoint.as_view(needs=self.needs, http_method_names=[*map(str.lower, self.needs)])

    def __call__(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return self.view(request, **kwargs)


def route(address: str, endpoint: str, **needs: Need) -> URLPattern:
    name = "api_" + endpoint.replace(".", "_").lower()
    return path(f"api/v1/{address}", Route(endpoint, needs), name=name)
