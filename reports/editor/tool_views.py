"""The fragments that the editor loads: its preview, and the attached files."""

import re
import shlex
from urllib.parse import quote

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_POST
from rest_framework import serializers

from benchsite.accounts.access import get_project, signed_in
from benchsite.accounts.models import Role
from benchsite.web.api import LARGEST_ID, Fields
from reports.access import ReportAccess
from reports.attachments import attachments
from reports.attachments.attachments import change_attachment
from reports.editor.preview import preview, title_of
from reports.models import Attachment, Report, Revision
from reports.render.prose.media_types import TEXT
from results.bodies import form_parts


class Draft(Fields):
    """The report and revision being edited, by ids, which a rename during the edit does not change."""

    report_id = serializers.IntegerField(default=None, min_value=1, max_value=LARGEST_ID)
    base_id = serializers.IntegerField(default=None, min_value=1, max_value=LARGEST_ID)


@login_not_required
@require_POST
def preview_text(request: HttpRequest, project: str) -> HttpResponse:
    access, base = _draft(request, project)
    source = request.POST.get("source", "")
    shown = preview(access, source, base, wait="wait" in request.POST)
    return render(request, "editor/preview.html", {"preview": shown, "title": title_of(source)})


@require_http_methods(["GET", "HEAD", "POST"])
def files(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    report, user, added = access.report, signed_in(request.user), []
    if "remove" in request.POST:
        change_attachment(report, request.POST.get("remove", ""), None, user)
    else:
        given = [(attachments.checked_name(part.path, part.size), part) for part in form_parts(request)]
        added = [change_attachment(report, name, part.content(), user)[0] for name, part in given]
    current = list(report.current_attachments.order_by("name"))
    context = {
        "access": access,
        "added": added,
        "files": [(each, _markdown_for(each)) for each in current],
        "texts": [(each.name, shlex.quote(each.name)) for each in current if each.media_type == TEXT],
        "is_published_at_once": report.follow and report.is_shared,
    }
    return render(request, "editor/files.html", context)


def _draft(request: HttpRequest, slug: str) -> tuple[ReportAccess, Revision | None]:
    """Return access to the report being written, perhaps unsaved, and the revision that it started from."""
    project, ids = get_project(request.user, slug, Role.EDITOR), Draft.pick(request.POST)
    report = project.reports.filter(pk=ids["report_id"]).first() or Report(project=project, slug="new")
    base = Revision.objects.filter(report__project=project, pk=ids["base_id"]).first()
    return ReportAccess(report, request.user, Role.EDITOR), base


def _markdown_for(attachment: Attachment) -> str:
    text = re.sub(r"([\[\]\\*`<{])", r"\\\1", attachment.name)
    link = f"[{text}]({quote(attachment.name)})"
    return f"!{link}" if attachment.media_type.startswith("image/") else link
