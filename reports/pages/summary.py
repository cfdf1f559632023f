"""The opening of a revision's prose, and its first chart, which a preview of a link to it shows."""

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Left

from benchsite.web.prepared import Prepared, Slot
from reports.models import Revision, StoredBlock
from reports.revisions import cache

LONGEST_OPENING = 400
Summary = tuple[str | None, str | None]

_CHARTS = StoredBlock.objects.filter(hidden=False, table__description__contains='"chart": {')
_FOUND = Prepared(
    lambda: Revision.objects.filter(pk=Slot("revision")).values_list(
        Left("search_entry__prose", LONGEST_OPENING),
        Subquery(_CHARTS.filter(revision=OuterRef("pk")).order_by("position").values("name")[:1]),
    )
)


def read(revision: Revision) -> Summary:
    return next(iter(_FOUND(revision=revision.pk)), (None, None))


def summary_of(revision: Revision) -> Summary:
    return cache.get_or_compute(revision, "summary", lambda: read(revision), lambda _: LONGEST_OPENING)


def remember(revision: Revision, summary: Summary) -> None:
    """Keep one that came with a stored article, which spares a first view its query."""
    cache.put(revision, "summary", summary, LONGEST_OPENING)
