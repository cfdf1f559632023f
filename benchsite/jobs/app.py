"""The Celery app. Its one task, in `runners`, takes the job whose turn it is."""

import benchsite.import_path  # noqa: F401 - before any other import

# isort: split
import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "benchsite.settings")


class App(Celery):  # type: ignore[misc]
    """The app's class. A worker's processes unpickle it from here, and so import `import_path` first."""


app = App("benchsite", include=["benchsite.celery"])
app.config_from_object("django.conf:settings", namespace="CELERY")
