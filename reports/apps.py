from django.apps import AppConfig


class ReportsConfig(AppConfig):
    name = "reports"

    def ready(self) -> None:
        from reports import following, tasks  # noqa: F401 - importing them registers the receiver and the jobs
