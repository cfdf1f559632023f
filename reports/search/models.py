from django.db import models

from reports.models import Revision


class SearchEntry(models.Model):
    """What a revision displays to every one of its readers, as plain text."""

    revision = models.OneToOneField(Revision, models.CASCADE, primary_key=True, related_name="search_entry")
    prose = models.TextField()
    # Folded here, because SQLite ignores the case of ASCII letters only.
    words = models.TextField(help_text="The title, tags and prose, case-folded")
    tags = models.TextField(help_text="Each case-folded, between line ends")
    name = models.TextField(default="", help_text="The report's, case-folded")

    def __str__(self) -> str:
        return str(self.revision)
