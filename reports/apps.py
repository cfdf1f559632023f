from django.apps import AppConfig


class ReportsConfig(AppConfig):
    name = "reports"

    def ready(self) -> None:
        from reports import following, sharing, tasks  # noqa: F401 - they register receivers and jobs
