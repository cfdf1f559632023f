from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "benchsite.jobs"

    def ready(self) -> None:
        import_module("benchsite.jobs.runners")  # it registers the task that takes turns
        autodiscover_modules("tasks")  # importing one registers its jobs
