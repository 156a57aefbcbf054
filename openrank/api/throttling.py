import time
from datetime import timedelta

from django.http import HttpRequest

from openrank.api.errors import ApiError
from openrank.api.models import Token
from surveys.accounts.limits import client_address, within_limit

CALLS_PER_TOKEN = 600
CALLS_PER_ADDRESS = 3_000  # A whole university can be behind one.
WINDOW_SECONDS = 60


def count_call(request: HttpRequest, token: Token | None) -> None:
    """Calls without a valid token count apart, so they never lock out one that has it."""
    if token:
        subject, limit, whose = token.secret_hash, CALLS_PER_TOKEN, "A token"
    else:
        subject, limit, whose = client_address(request), CALLS_PER_ADDRESS, "Without a token, one"
    if not within_limit(f"api {subject}", limit=limit, per=timedelta(seconds=WINDOW_SECONDS)):
        wait = WINDOW_SECONDS - int(time.time()) % WINDOW_SECONDS
        message = f"{whose} can make {limit:,} calls a minute. Try again in {wait} s."
        raise ApiError(429, message, headers={"Retry-After": str(wait)})
