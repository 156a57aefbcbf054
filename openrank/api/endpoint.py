"""What every endpoint does around its one named operation: authorize, parse, answer."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from openrank.api.errors import ApiError
from openrank.api.failures import explain
from openrank.api.models import Token
from openrank.api.needs import Caller, Need, conferences_in_reach, require_in_scope
from openrank.api.parsing import JsonParser
from openrank.api.throttling import count_call
from openrank.api.tokens import find_token
from surveys.accounts.models import User
from surveys.conferences.policy import Access, Action, require_may_create_conferences

Handler = Callable[..., Any]


class Endpoint(APIView):
    """Handlers find `token` and, where their route names an `Action`, `access`."""

    needs: dict[str, Need] = {}
    authentication_classes = permission_classes = ()  # `initial` does both.
    parser_classes: Any = [JsonParser]
    renderer_classes = [JSONRenderer]

    token: Token
    access: Access

    @property
    def user(self) -> User:
        assert self.token.user, "Only routes for staff ask."
        return self.token.user

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.token = _authenticate(request)
        if (need := self.needs.get(request.method or "")) is None:
            raise ApiError(405)
        if isinstance(need, Action):
            conference = get_object_or_404(conferences_in_reach(self.token), slug=kwargs["slug"])
            self.access = Access(self.user, conference)
        require_in_scope(self.token, need, writes=request.method != "GET")
        if isinstance(need, Action):
            self.access.require(need)
        elif need is Caller.FOUNDER:
            require_may_create_conferences(self.user)

    def perform_content_negotiation(self, *_: Any, **__: Any) -> tuple[BaseRenderer, str]:
        """Each endpoint has one kind of reply, whatever the client prefers."""
        return JSONRenderer(), JSONRenderer.media_type

    def handle_exception(self, exc: Exception) -> Any:
        return explain(exc).reply()


def _authenticate(request: Request) -> Token:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    has_secret = scheme.lower() == "bearer" and secret.isascii()
    token = find_token(secret.strip()) if has_secret else None
    count_call(request, token)
    if token is None:
        void = "This token is unknown, expired or revoked, or its owner's second factor changed."
        raise ApiError(401, void if has_secret else "", headers={"WWW-Authenticate": "Bearer"})
    return token


def operation(
    name: str,
    *,
    query: type[Serializer] | None = None,
    body: type[Serializer] | None = None,
    returns: type[Serializer] | str | None = None,
    status: int = 200,
) -> Callable[[Handler], Handler]:
    """Declare a handler's input and output once, for the call and for the schema.

    The handler gets the path's parameters (but for `slug`) and the validated fields as keywords.
    `returns` shows what it returns, or is the media type of a file that it sends by itself.
    """
    if isinstance(returns, str):
        responses: dict[Any, Any] = {(status, returns): OpenApiTypes.BINARY}
    else:
        responses = {status if returns else 204: returns}

    def decorate(handler: Handler) -> Handler:
        @extend_schema(
            operation_id=name,
            summary=name.replace("_", " ").capitalize(),
            parameters=[query] if query else None,
            request=body,
            responses=responses,
        )
        @wraps(handler)
        def handle(self: Endpoint, request: Request, **arguments: Any) -> HttpResponseBase:
            arguments.pop("slug", None)
            if query:
                arguments |= _validated(query, request.query_params.dict())
            if body:
                if "Transfer-Encoding" in request.headers:  # Django would read it as empty.
                    raise ApiError(411)
                arguments |= _validated(body, request.data if request.stream else {})
            result = handler(self, **arguments)
            if returns is None:
                return HttpResponse(status=204)
            return result if isinstance(returns, str) else Response(returns(result).data, status)

        return handle

    return decorate


def _validated(fields: type[Serializer], given: Any) -> dict[str, Any]:
    serializer = fields(data=given)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data
