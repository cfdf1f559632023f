from django.apps import AppConfig


class CommentsConfig(AppConfig):
    name = "reports.comments"

    def ready(self) -> None:
        from reports.comments import tasks  # noqa: F401 - importing it registers the jobs
