"""The editor's page, and saving from it. A save that fails answers with a fragment, so the text stays."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods
from rest_framework import serializers

from benchsite.accounts.access import get_project, signed_in
from benchsite.accounts.models import Project, Role
from benchsite.web.api import Fields, NameField
from benchsite.web.errors import RefusedError
from reports.access import ReportAccess
from reports.analysis.about_files import without_link
from reports.analysis.language.document import LONGEST_TITLE
from reports.analysis.language.titles import with_title
from reports.diffs.text_changes import TextDiff, merged
from reports.editor.preview import title_of
from reports.models import Report, Revision
from reports.publishing import NEW_ONLY, has_other_audience, kept_params, save_report, typed_source
from reports.queries import RevisionNumber, RevisionQuery
from reports.revisions import previews
from reports.revisions.revisions import text_version
from reports.sharing.sharing import audience
from reports.trash.api import NewName
from results.formats.problems import InputError, Problem

BLANK_REPORT = "---\ntitle:\nauthor:\ntags: []\n---\n"
_ATTACHED = serializers.ListField(child=serializers.IntegerField())  # ids of the files added in the editor


class Start(RevisionQuery):
    copy = NameField(default="")


class Title(Fields):
    title = serializers.CharField(default="", max_length=LONGEST_TITLE)


class Bases(Fields):
    """Revision numbers: the one that the editor started from, and a later one that they chose to replace."""

    base = RevisionNumber()
    replace = RevisionNumber(default=None)


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def new_report(request: HttpRequest, project: str) -> HttpResponse:
    found = get_project(request.user, project, Role.EDITOR)
    original = _copied_revision(found, **Start.pick(request.GET))
    if request.method == "POST":
        slug = NewName.pick(request.POST)["slug"]
        try:
            return _save(request, found, slug, original, NEW_ONLY)
        except RefusedError as refusal:
            return _outcome(request, problems=[Problem(str(refusal))])
    source = without_link(original.source) if original else BLANK_REPORT
    if title := Title.pick(request.GET)["title"]:
        source = with_title(source, title)
    context = {"project": found, "source": source, "base": original}
    return _editor(request, context)


@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    report = access.report
    if request.method == "POST":
        return _save_changes(request, report)
    if report.newest.generated:
        return redirect(f"{reverse('new-report', args=[report.project.slug])}?copy={report.slug}")
    context = {"project": report.project, "source": report.newest.source, **_terms(report, report.newest)}
    return _editor(request, context)


def _editor(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    """Render the page. With `add` it also brings a block from the explorer, for its script to insert."""
    project, report = context["project"], context.get("report")
    start = {name: request.GET[name] for name in ("copy", "revision", "title") if name in request.GET}
    context |= {
        "title": title_of(context["source"]),
        "datasets": project.datasets.order_by("slug").values_list("slug", flat=True),
        "way_back": urlencode({"report": report.slug} if report else {"draft": urlencode(start)}),
    }
    if "add" in request.GET:
        results = previews.find(project, [request.GET["add"]]).values()
        notes = next((each.notes for each in results), {})
        if not notes.get("block_text"):
            messages.warning(request, "The block to be added has expired. Add it again from the explorer.")
        elif report and report.files.filter(dataset__slug=notes["dataset"]).exists():
            said = "This report reads only the files that it was published with, so the numbers may differ"
            messages.warning(request, f"{said} from the explorer's.")
        context["added"] = notes.get("block_text")
    return render(request, "editor/editor.html", context)


def _copied_revision(project: Project, copy: str, revision: int | None) -> Revision | None:
    if not copy:
        return None
    report = get_object_or_404(project.reports, slug=copy)
    # An overview's newest revision has no text until its job has run.
    written = report.revisions.exclude(source="").order_by("-number")
    if found := (written.filter(number=revision) if revision else written).first():
        return found
    raise RefusedError("That revision has no text yet. Try again in a moment.", 409)


def _save_changes(request: HttpRequest, report: Report) -> HttpResponse:
    numbers = Bases.pick(request.POST)
    # By its id too, because another report may have taken this one's name.
    if request.POST.get("report_id") != str(report.pk):
        raise RefusedError("The report that you were editing has been renamed or deleted.", 412)
    base = get_object_or_404(report.revisions, number=numbers["base"])
    if "combine" in request.POST:
        return _combine(request, report, base)
    if has_other_audience(report, request.POST.get("audience", "")):
        return _outcome(request, has_other_audience=True, **_terms(report, base))
    replaced = get_object_or_404(report.revisions, number=numbers["replace"]) if numbers["replace"] else base
    try:
        return _save(request, report.project, report.slug, report.newest, text_version(replaced))
    except RefusedError as refusal:
        if refusal.status != 412:
            raise
        report.refresh_from_db()
        return _conflict(request, report, base)


def _save(
    request: HttpRequest, project: Project, slug: str, params_of: Revision | None, based_on: str
) -> HttpResponse:
    try:
        source = typed_source(request.POST.get("source", ""))
        params = kept_params(source, params_of)
        user, attached = signed_in(request.user), _ATTACHED.run_validation(request.POST.getlist("attached"))
        saved = save_report(user, project.slug, slug, source, params, based_on=based_on, attached=attached)
    except InputError as error:
        return _outcome(request, problems=error.problems)
    for warning in saved.warnings:
        messages.warning(request, str(warning))
    return HttpResponse(headers={"HX-Redirect": saved.report.get_absolute_url()})


def _combine(request: HttpRequest, report: Report, base: Revision) -> HttpResponse:
    if (text := _combined(request, report, base)) is None:
        return _conflict(request, report, base)
    return _outcome(request, combined=text, **_terms(report, report.newest))


def _conflict(request: HttpRequest, report: Report, base: Revision) -> HttpResponse:
    theirs = report.newest
    return _outcome(
        request,
        theirs=theirs,
        last_saved=report.revisions.exclude(author=None).order_by("number").last(),
        diff=TextDiff.between(base.source, theirs.source),
        has_other_params=base.params != theirs.params,
        can_combine=_combined(request, report, base) is not None,
        **_terms(report, base),
    )


def _combined(request: HttpRequest, report: Report, base: Revision) -> str | None:
    return merged(base.source, request.POST.get("source", "").replace("\r\n", "\n"), report.newest.source)


def _terms(report: Report, base: Revision) -> dict[str, Any]:
    """Return what the next save will replace, and whom it will reach."""
    return {"report": report, "base": base, "audience": audience(report)}


def _outcome(request: HttpRequest, **context: Any) -> HttpResponse:
    return render(request, "editor/outcome.html", context)
