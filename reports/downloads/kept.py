"""Exports in the database, which is all that web processes and workers share: in pieces, and within a bound.

Nothing here says who may have one: every request is authorised first, and then names what it was allowed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import IO

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from isal import isal_zlib

from benchsite.jobs.claims import Claim
from benchsite.web.binary_queries import in_binary
from benchsite.web.errors import RefusedError
from reports.models import Export, ExportPiece
from results.formats.limits import MIB
from results.storage import packed_original
from results.twins import in_parts

MAKE_EXPORT = "reports.make_export"
PIECE_BYTES = MIB
MOST_BYTES = 512 * MIB  # of the site, packed
SMALLEST_BYTES = 64 * 1024  # what an export counts as, which bounds their number
KEPT_FOR = timedelta(days=1)
KEPT_AT_LEAST = timedelta(minutes=1)  # for those who wait to fetch it; a job that failed is then tried again


class UnwantedError(Exception):
    """The export has been erased, or its reader would by now get another."""


def is_outdated() -> Q:
    now = timezone.now()
    has_failed = Q(status=500, changed_at__lt=now - KEPT_AT_LEAST)
    return has_failed | Q(changed_at__lt=now - KEPT_FOR)


def pieces(export: Export) -> Iterator[bytes]:
    """Yield the file. If it goes meanwhile, the error cuts the connection short of its length."""
    for start in range(0, export.size, PIECE_BYTES):
        with in_binary():
            found = list(export.pieces.filter(start=start).values_list("data", flat=True))
        if not found:
            raise RefusedError("The file has just expired. Try again.", 503)
        yield isal_zlib.decompress(found[0])


@contextmanager
def writing(export: Export, claim: Claim) -> Iterator[None]:
    """Open a transaction that takes its turn with erasures, unless one has deleted the export."""
    with transaction.atomic():
        export.project.lock()
        if not (Export.objects.filter(pk=export.pk).exists() and claim.held.exists()):
            raise UnwantedError
        yield


def store(export: Export, claim: Claim, file: IO[bytes]) -> None:
    """Store a file, and count its sizes. A transaction for each piece lets other writers in between."""
    file.seek(0)
    while piece := file.read(PIECE_BYTES):
        data = packed_original(piece)
        with writing(export, claim), in_binary():
            ExportPiece.objects.create(export=export, start=export.size, data=data)
        export.size += len(piece)
        export.packed_size += len(data)


def make_room() -> None:
    newest_first = Export.objects.exclude(status=None).order_by("-changed_at")
    now, total, beyond = timezone.now(), 0, []
    for pk, size, made_at in newest_first.values_list("pk", "packed_size", "changed_at"):
        total += max(size, SMALLEST_BYTES)
        if now - made_at > (KEPT_AT_LEAST if total > MOST_BYTES else KEPT_FOR):
            beyond.append(pk)
    for some in in_parts(beyond):
        Export.objects.filter(pk__in=some).delete()
