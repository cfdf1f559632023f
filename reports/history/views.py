"""The pages of a history, a run, a series and findings."""

from math import isnan
from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe
from rest_framework import serializers

from benchsite.accounts.access import get_project
from benchsite.web.api import Fields
from benchsite.web.paging import Page, page_number
from reports.analysis.data import FILE
from reports.analysis.history.judging import VERDICTS, ratio, size_of
from reports.analysis.history.series import Series, sign_of
from reports.history import plots
from reports.history.access import find_run, get_finding, get_history, get_run, rights
from reports.history.models import Change, Finding, History, Run, State
from reports.history.status import Status, testbeds_of
from reports.history.wording import percent
from reports.render.prose.prose import comment_html

PER_PAGE = 50
RUNS_PER_PAGE = 20
MOST_MISSING = 50
UNRESOLVED = "unresolved"


class PageQuery(Fields):
    q = serializers.CharField(default="", max_length=200)
    testbed = serializers.CharField(required=False)
    file = serializers.CharField(default="")
    run = serializers.CharField(default="")
    dataset = serializers.CharField(default="")
    state = serializers.ChoiceField([UNRESOLVED, *State.values], default="")


@login_not_required
@require_safe
def history_page(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    history, query = get_history(request.user, project, dataset), PageQuery.pick(request.GET)
    testbeds = testbeds_of(history)
    testbed = query.get("testbed", "") if "testbed" in request.GET else next(iter(testbeds), "")
    runs = history.runs.filter(testbed=testbed) if len(testbeds) > 1 else history.runs.all()
    latest = history.runs.main_line(testbed).filter(is_judged=True).newest_first().first()
    context = {
        "status": Status.of([history]),
        "testbeds": sorted(testbeds),
        "testbed": testbed,
        "run": latest,
        "results": latest and _results(request, latest, query["q"], RUNS_PER_PAGE),
        "runs": Page.of(
            runs.listed().newest_first(), page_number(request.GET, "runs"), RUNS_PER_PAGE, "runs"
        ),
        "refused": [
            (upload, history.refused[str(upload.pk)])
            for upload in history.dataset.uploads.filter(pk__in=[*history.refused][:PER_PAGE])
        ],
    }
    return _render(request, "history", history, context)


@login_not_required
@require_safe
def run_page(request: HttpRequest, project: str, dataset: str, run: str) -> HttpResponse:
    history = get_history(request.user, project, dataset)
    found = get_run(history, run)
    line = history.runs.main_line(found.testbed).listed().exclude(pk=found.pk)
    previous = line.before(found).newest_first().first()
    same_commit = history.runs.listed().filter(commit=found.commit).exclude(pk=found.pk)
    made, undone = (
        Change.objects.filter(**{name: found}).values("finding") for name in ("first", "undone_by")
    )
    context = {
        "run": found,
        "previous": previous,
        "following": line.since(found).oldest_first().first(),
        "range_url": previous and history.repository_url(previous.commit, found.commit),
        "results": _results(request, found, PageQuery.pick(request.GET)["q"], PER_PAGE),
        "missing": history.series_named(found.missing[:MOST_MISSING]).values(),
        "findings": Finding.objects.filter(pk__in=made).listed(),
        "undone": Finding.objects.filter(pk__in=undone).listed(),
        "notes": history.dataset.notes.filter(run=found.slug).select_related("author").order_by("pk"),
        "uploads": history.dataset.uploads.filter(runs__run=found).order_by("pk")[:RUNS_PER_PAGE],
        "others": same_commit.newest_first()[:RUNS_PER_PAGE] if found.commit else [],
    }
    return _render(request, "run", history, context)


@login_not_required
@require_safe
def series_page(request: HttpRequest, project: str, dataset: str, series: int) -> HttpResponse:
    history, query = get_history(request.user, project, dataset), PageQuery.pick(request.GET)
    found, testbed = get_object_or_404(history.series, key=series), query.get("testbed", "")
    anchor = find_run(history, query["run"]) if query["run"] else None
    if not (anchor := anchor or history.runs.main_line(testbed).newest_first().first()):
        raise Http404
    changes = found.changes.filter(testbed=anchor.testbed, file=query["file"])
    context = {
        **_chart(Change(series=found, file=query["file"]), anchor),
        "findings": Finding.objects.filter(pk__in=changes.values("finding")).listed()[:PER_PAGE],
        "testbeds": sorted(testbeds_of(history)),
    }
    return _render(request, "series", history, context)


@login_not_required
@require_safe
def findings_page(request: HttpRequest, project: str) -> HttpResponse:
    own, query = get_project(request.user, project), PageQuery.pick(request.GET)
    findings = Finding.objects.filter(dataset__project=own).listed()
    if query["dataset"]:
        findings = findings.filter(dataset__slug=query["dataset"])
    if query["state"]:
        findings = (
            findings.unresolved() if query["state"] == UNRESOLVED else findings.filter(state=query["state"])
        )
    page = Page.of(findings, page_number(request.GET), PER_PAGE)
    context = {"project": own, "page": page, "states": [UNRESOLVED, *State.values], **query}
    return render(request, "history/findings.html", context | rights(request.user, own))


@login_not_required
@require_safe
def finding_page(request: HttpRequest, project: str, finding: int) -> HttpResponse:
    found = get_finding(request.user, project, finding)
    history, changes = get_history(request.user, project, found.dataset.slug), found.ranked_changes
    page = Page.of(list(zip(changes, found.results, strict=True)), page_number(request.GET), PER_PAGE)
    runs = history.runs.listed().in_bulk({change.first_id for change, _ in page.rows})
    comments = found.comments.select_related("author").order_by("pk")
    members = found.dataset.project.memberships.filter(user__is_active=True).order_by("user__username")
    context = {
        "finding": found,
        "page": page,
        "rows": [
            {
                **result,
                "label": change.described.label,
                "url": _series_url(runs[change.first_id], change.series.key, change.file),
            }
            for change, result in page.rows
        ],
        "has_testbeds": any(change.testbed for change in changes),
        "states": State.values,
        "members": members.values_list("user__username", flat=True),
        "comments": [(each, comment_html(each.body)) for each in comments],
        "undone_url": history.repository_url(found.undone_by) if found.commit else "",
        **(_chart(changes[0], history.runs.get(pk=changes[0].first_id)) if changes else {}),
    }
    return _render(request, "finding", history, context)


def _render(request: HttpRequest, page: str, history: History, context: dict[str, Any]) -> HttpResponse:
    project = history.dataset.project
    shared = {
        "history": history,
        "dataset": history.dataset,
        "project": project,
        **rights(request.user, project),
    }
    return render(request, f"history/{page}.html", context | shared)


def _chart(subject: Change, anchor: Run) -> dict[str, Any]:
    series, history = subject.series, anchor.history
    chart = plots.chart_of(series, subject.file, anchor)
    metric = next((each for each in history.shape.metrics if each.name == series.metric), None)
    return {
        "series": subject.described,
        "metric": metric,
        "better": metric.better if metric and sign_of(metric) else "",
        "anchor": anchor,
        "chart": chart,
        "file": subject.file,
        "earlier_url": chart.earlier and _series_url(chart.earlier, series.key, subject.file),
        "later_url": chart.later and _series_url(chart.later, series.key, subject.file),
    }


def _series_url(run: Run, key: int, file: str) -> str:
    query = {"run": run.slug, "testbed": run.testbed, "file": file}
    given = {name: text for name, text in query.items() if text}
    return f"{run.history.path('series', key)}?{urlencode(given)}"


def _results(request: HttpRequest, run: Run, words: str, size: int) -> Page[dict[str, Any]]:
    """Return a page of a run's results: the worse first, then the better, each by how far it moved."""
    own_file = FILE in run.history.shape.dimensions
    results = run.described_results
    for each in results:
        each["label"] = Series(each["dims"], each["metric"]).label
    for word in words.casefold().split():
        results = [each for each in results if word in f"{each['label']} {each['metric']}".casefold()]
    results.sort(
        key=lambda each: (VERDICTS.index(each["verdict"]), -size_of(each["value"], each["expected"]))
    )
    page = Page.of(results, page_number(request.GET), size)
    wanted = [(each["series"], "" if own_file else each["dims"].get(FILE, "")) for each in page.rows]
    for each, (key, file), values in zip(page.rows, wanted, plots.recent_values(run, wanted), strict=True):
        each.update(url=_series_url(run, key, file), sparkline=plots.sparkline(values))
        if earlier := [value for value in values[:-1].tolist() if not isnan(value)]:
            each["since_last"] = percent(ratio(each["value"], earlier[-1]))
    return page
