from importlib import import_module

from django.apps import AppConfig

WITH_RECEIVERS = ("revisions.following", "sharing.former_editors", "sharing.sharing")


class ReportsConfig(AppConfig):
    name = "reports"

    def ready(self) -> None:
        for module in WITH_RECEIVERS:
            import_module(f"reports.{module}")
