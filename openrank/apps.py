import logging
from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules

from openrank.collector import collect_garbage_rarely


class SiteConfig(AppConfig):
    name = "openrank"

    def ready(self) -> None:
        collect_garbage_rarely()
        logging.captureWarnings(True)
        import_module("openrank.celery")
        # Each app registers its job handlers and signal receivers in modules of these names.
        autodiscover_modules("tasks", "receivers")
