"""Storing, replacing and reading a report's attachments."""

import hashlib

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from benchsite.accounts.models import User
from benchsite.web.costly import step_aside
from benchsite.web.errors import RefusedError
from reports.models import LONGEST_ATTACHMENT_NAME, Attachment, Report, Revision
from reports.render.prose.attached import attachment_name
from reports.render.prose.masking import masked_file
from reports.render.prose.media_types import TEXT, media_type
from reports.revisions import cache, pinning
from reports.revisions.revisions import lock
from results import storage
from results.admission import admitted
from results.formats.limits import size_in_words
from results.models import Blob


def checked_name(given: str, size: int) -> str:
    if not (name := attachment_name(given)) or len(name) > LONGEST_ATTACHMENT_NAME:
        raise RefusedError(
            f"An attachment's name is a relative path of up to {LONGEST_ATTACHMENT_NAME} characters."
        )
    if not size:
        raise RefusedError("The attachment is empty.")
    if size > (most := settings.MAX_ATTACHMENT_BYTES):
        raise RefusedError(f"The attachment is over the limit of {size_in_words(most)}.", 413)
    return name


def attach(report: Report, name: str, data: bytes, author: User) -> tuple[Attachment, bool]:
    """Attach a file. Return it, and whether it is new. Callers hold the project's lock."""
    sha256 = hashlib.sha256(data).hexdigest()
    if same := report.current_attachments.filter(name=name, sha256=sha256).first():
        return same, False
    detach(report, name)
    blob = Blob.objects.create(data=storage.packed_original(data))
    fields = {"sha256": sha256, "size": len(data), "media_type": media_type(data), "original": blob}
    return report.attachments.create(name=name, author=author, **fields), True


def detach(report: Report, name: str) -> bool:
    return bool(report.current_attachments.filter(name=name).update(replaced_at=timezone.now()))


def content_of(attachment: Attachment) -> bytes:
    step_aside(attachment.size)
    return storage.unpacked(attachment.original)


def masked_content_of(attachment: Attachment, revision: Revision) -> bytes | None:
    """Return the file without its passwords, or None if they cannot be masked."""

    def masked() -> bytes | None:
        with admitted():
            return masked_file(content_of(attachment))

    return cache.get_or_compute(
        revision, ("attachment", attachment.pk), masked, lambda data: len(data or b"")
    )


def text_of(attachment: Attachment | None) -> str | None:
    return content_of(attachment).decode() if attachment and attachment.media_type == TEXT else None


@transaction.atomic
def change_attachment(
    report: Report, name: str, data: bytes | None, author: User
) -> tuple[Attachment | None, bool]:
    """Attach a file, or with None remove it. Like an upload, this publishes nothing."""
    lock(report)
    stored, changed = attach(report, name, data, author) if data else (None, detach(report, name))
    pinning.follow_data(report)
    return stored, changed
