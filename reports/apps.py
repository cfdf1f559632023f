from django.apps import AppConfig


class ReportsConfig(AppConfig):
    name = "reports"

    def ready(self) -> None:
        from reports import following, former_editors, sharing, tasks  # noqa: F401 - receivers and jobs
