from importlib import import_module

from django.apps import AppConfig


class AlertsConfig(AppConfig):
    name = "reports.alerts"

    def ready(self) -> None:
        import_module("reports.alerts.announcing")
