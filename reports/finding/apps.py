from django.apps import AppConfig


class FindingConfig(AppConfig):
    name = "reports.finding"

    def ready(self) -> None:
        from reports.finding import indexing  # noqa: F401 - importing it registers the receiver
