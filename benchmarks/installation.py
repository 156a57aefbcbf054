"""An empty installation for a benchmark that calls the product in its own process."""

import os
from pathlib import Path

from django.conf import settings

from openrank.startup import open_installation


def install(folder: Path | str) -> None:
    """Use DATABASE_URL if it is set, but no other service. Mail is queued, and never sent."""
    for service in ("REDIS_URL", "EMAIL_URL", "OPENREVIEW_CLIENT_ID"):
        os.environ.pop(service, None)
    os.environ.update(OPENRANK_DATA=str(folder), OPENRANK_URL="http://localhost", OPENREVIEW_URL="")
    open_installation()
    settings.MAIL_IS_CONFIGURED = True
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, "testserver"]  # Django's test client.
