from importlib import import_module

from django.apps import AppConfig


class HistoryConfig(AppConfig):
    name = "reports.history"

    def ready(self) -> None:
        import_module("reports.history.scheduling")
