from typing import Any

from celery import Celery, signals
from kombu.transport import get_transport_cls

app = Celery("openrank")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@signals.setup_logging.connect
def keep_djangos_logging(**_: Any) -> None:
    """Having a receiver stops Celery from replacing our handlers, which keep secrets out."""


@signals.worker_init.connect
def poll_sqlite_often(**_: Any) -> None:
    # As a transport option, kombu would hand this to SQLAlchemy, which refuses it.
    if app.conf.broker_url.startswith("sqla"):
        get_transport_cls("sqla").polling_interval = 0.1
