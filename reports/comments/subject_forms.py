"""A subject as a page names it, which must still be found after a newer revision is published."""

import json
from collections.abc import Mapping
from typing import Any

from django.utils.crypto import constant_time_compare, salted_hmac

from benchsite.web.errors import RefusedError
from reports.comments import posting
from reports.comments.access import Participant
from reports.comments.anchors import Anchor, AnchorResolver
from reports.comments.serializers import SubjectForm
from reports.models import Revision


def form_fields(revision: Revision, subject: Anchor) -> dict[str, Any]:
    return subject | {"revision": revision.number, "signature": _signature(revision, subject)}


def read_form(who: Participant, form: Mapping[str, str]) -> tuple[Anchor, Revision | None]:
    """Return the form's subject, and the revision that its numbers hold in.

    A non-member names another revision than theirs only by a form that they were given for it. Without one
    the comment is on the whole report, and they learn nothing, not even whether that revision exists.
    """
    access, subject = who.access, SubjectForm.pick(form)
    number = subject.pop("revision")
    if number is None:
        return subject, None
    if access.is_member or number == access.revision.number:
        return subject, posting.revision_seen(who, number)
    shown = access.report.revisions.filter(number=number).first()
    if shown and constant_time_compare(form.get("signature", ""), _signature(shown, subject)):
        return subject, shown
    return {}, None


def draft_of(who: Participant, revision: Revision, subject: Anchor) -> dict[str, str]:
    """Return what a draft on the subject is kept under, in any revision, and what it is called."""
    try:
        stored, target = AnchorResolver(who.access, revision).resolve(subject)
    except RefusedError:
        return {"key": _signature(revision, subject), "title": "The report"}
    # Signed, because a stored anchor has names that the report may hide.
    return {"key": _signed(stored.get("fingerprint", stored), target.cell is None), "title": target.subject}


def _signature(revision: Revision, subject: Anchor) -> str:
    return _signed(revision.pk, subject)


def _signed(*parts: object) -> str:
    return salted_hmac(__name__, json.dumps(parts, sort_keys=True), algorithm="sha256").hexdigest()[:32]
