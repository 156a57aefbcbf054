"""The demo: production settings on loopback, with mail kept in files and no second factor."""

from openrank.settings import *  # noqa: F403
from openrank.settings import DATA_FOLDER, LOGGING

IS_DEMO = True
ROOT_URLCONF = "openrank.demo.urls"
REQUIRE_SECOND_FACTOR = False
MAIL_IS_CONFIGURED = True
EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
EMAIL_FILE_PATH = DATA_FOLDER / "mail"
LOGGING["handlers"]["stderr"]["level"] = "ERROR"  # type: ignore[index]
