from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "benchsite.jobs"

    def ready(self) -> None:
        autodiscover_modules("tasks")  # importing one registers its jobs
