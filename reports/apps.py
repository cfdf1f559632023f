from importlib import import_module

from django.apps import AppConfig

WITH_RECEIVERS_OR_JOBS = ("revisions.following", "sharing.former_editors", "sharing.sharing", "tasks")


class ReportsConfig(AppConfig):
    name = "reports"

    def ready(self) -> None:
        for module in WITH_RECEIVERS_OR_JOBS:
            import_module(f"reports.{module}")
