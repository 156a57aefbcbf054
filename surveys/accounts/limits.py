"""Rate limits, counted in the database so that all web servers share them."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from surveys.accounts.models import RateCount


def client_address(request: HttpRequest) -> str:
    """Return the nearest address on the request's way here that is not one of our proxies."""
    forwarded = request.headers.get("X-Forwarded-For", "").replace(",", " ").split()
    hops = [*forwarded, request.META.get("REMOTE_ADDR", "")]
    return next((hop for hop in reversed(hops) if hop not in settings.TRUSTED_PROXIES), hops[0])


def within_limit(subject: str, *, limit: int, per: timedelta) -> bool:
    """Count one use by `subject`, and say whether it is among the window's first `limit`."""
    now = timezone.now()
    window = int(now.timestamp() // per.total_seconds())
    key = salted_hmac("rate", f"{subject} {per} {window}", algorithm="sha256").hexdigest()
    with transaction.atomic():
        RateCount.objects.bulk_create([RateCount(key, 0, now + per)], ignore_conflicts=True)
        return bool(RateCount.objects.filter(key=key, count__lt=limit).update(count=F("count") + 1))
