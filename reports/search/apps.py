from django.apps import AppConfig
from django.db.models.signals import post_migrate


class SearchConfig(AppConfig):
    name = "reports.search"
    label = "finding"  # as stored in sites' tables and migration records

    def ready(self) -> None:
        from reports.search import indexing, trigrams  # noqa: F401 - `indexing` registers its receivers

        post_migrate.connect(trigrams.install, sender=self)
