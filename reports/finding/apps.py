from django.apps import AppConfig
from django.db.models.signals import post_migrate


class FindingConfig(AppConfig):
    name = "reports.finding"

    def ready(self) -> None:
        from reports.finding import indexing, trigrams  # noqa: F401 - `indexing` registers its receivers

        post_migrate.connect(trigrams.install, sender=self)
