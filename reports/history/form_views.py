"""The forms of a history's pages."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST
from rest_framework import serializers

from benchsite.accounts.access import get_project, signed_in
from benchsite.accounts.models import Role
from benchsite.accounts.resending import fingerprint
from benchsite.web.addresses import form_page
from benchsite.web.api import LARGEST_ID, PAGE_SIZE, Fields
from reports.history import triage
from reports.history.access import get_finding, get_history, get_run
from reports.history.models import Finding, State
from results.formats.text import counted


class Deletion(Fields):
    delete = serializers.IntegerField(default=0, min_value=0, max_value=LARGEST_ID)


class Chosen(Fields):
    finding = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID),
        allow_empty=False,
        max_length=PAGE_SIZE,
        error_messages={"empty": "tick at least one"},
    )
    state = serializers.ChoiceField(State.values)


def _changed(request: HttpRequest, fields: type[Fields]) -> dict[str, object]:
    """Return what was changed on the form, so that an old tab does not undo someone's work on the rest."""
    sent = request.POST
    return fields.checked(
        {
            name: sent[name]
            for name in fields().get_fields()
            if name in sent and sent[name] != sent.get(f"was_{name}")
        }
    )


@require_POST
def triage_finding(request: HttpRequest, project: str, finding: int) -> HttpResponse:
    found = get_finding(request.user, project, finding, Role.EDITOR)
    triage.triage(found, signed_in(request.user), _changed(request, triage.Triage))
    messages.success(request, "Saved.")
    return redirect(found)


@require_POST
def triage_chosen(request: HttpRequest, project: str) -> HttpResponse:
    findings = Finding.objects.filter(
        dataset__project=get_project(request.user, project, Role.EDITOR)
    ).listed()
    asked = Chosen.checked({"finding": request.POST.getlist("finding"), "state": request.POST.get("state")})
    for finding in (chosen := findings.filter(pk__in=asked.pop("finding"))):
        triage.triage(finding, signed_in(request.user), asked)
    messages.success(request, f"Set {counted(len(chosen), 'finding')} to {asked['state']}.")
    return redirect(form_page(request) or reverse("findings", args=[project]))


@require_POST
def change_comments(request: HttpRequest, project: str, finding: int) -> HttpResponse:
    found, user = get_finding(request.user, project, finding, Role.COMMENTER), signed_in(request.user)
    if deleted := Deletion.pick(request.POST)["delete"]:
        triage.delete_comment(found, user, deleted)
        return redirect(f"{found.get_absolute_url()}#thread")
    return redirect(
        triage.comment(found, user, fingerprint(request), **triage.NewFindingComment.pick(request.POST))
    )


@require_POST
def change_notes(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    history = get_history(request.user, project, dataset, Role.EDITOR)
    if deleted := Deletion.pick(request.POST)["delete"]:
        history.dataset.notes.filter(pk=deleted).delete()
    else:
        asked = triage.NewNote.pick(request.POST)
        triage.add_note(get_run(history, asked.pop("run")), signed_in(request.user), **asked)
    return redirect(form_page(request) or history)


@require_POST
def change_settings(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    history = get_history(request.user, project, dataset, Role.EDITOR)
    triage.change_settings(history.dataset, _changed(request, triage.HistorySettings))
    messages.success(request, "Saved.")
    return redirect(history)
