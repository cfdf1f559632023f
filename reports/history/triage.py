"""What people do to a history: triage and discuss its findings, note its runs, and set it up."""

import re
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from benchsite.accounts.access import role_in
from benchsite.accounts.models import Role, User
from benchsite.accounts.resending import make_once
from benchsite.web import rates
from benchsite.web.api import Fields
from benchsite.web.errors import RefusedError
from reports.analysis.runs import LONGEST_KEY
from reports.history import signals
from reports.history.models import Finding, FindingComment, History, Note, Run, State
from results.models import Dataset
from results.signals import announce

_GIT_ADDRESS = re.compile(r"(?:ssh://)?git@([\w.-]+)(?::\d+/|[:/])")


class WebAddress(serializers.CharField):
    """An address that a page may link to. Unlike a URLField, it takes the bare host names of an intranet."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, allow_blank=True, allow_null=True, max_length=500, **options)

    def to_internal_value(self, data: Any) -> str:
        text = _GIT_ADDRESS.sub(r"https://\1/", super().to_internal_value(data))
        if not re.fullmatch(r"https?://[^\s/?#\[\]]+([/?#]\S*)?", text) or not text.isprintable():
            raise serializers.ValidationError("give an address that starts with https:// or http://")
        if "@" in text.split("/")[2]:
            raise serializers.ValidationError("leave out the user name and password, since members see it")
        return text


class Triage(Fields):
    state = serializers.ChoiceField(State.values, required=False)
    assignee = serializers.CharField(required=False, allow_blank=True, allow_null=True, help_text="A member")
    link = WebAddress(help_text="To an issue or a fix")


class NewFindingComment(Fields):
    body = serializers.CharField(max_length=settings.MAX_COMMENT_CHARACTERS, help_text="Markdown")


class NewNote(Fields):
    run = serializers.CharField(help_text="Its id, or its commit")
    text = serializers.CharField(max_length=200)
    is_last = serializers.BooleanField(default=False, help_text="No run will follow it on its testbed")


class HistorySettings(Fields):
    main_branch = serializers.CharField(
        required=False, allow_blank=True, allow_null=True, max_length=LONGEST_KEY
    )
    repository = WebAddress(help_text="Where commits link to, such as https://github.com/OWNER/NAME")


@transaction.atomic
def triage(finding: Finding, by: User, asked: dict[str, Any]) -> None:
    """Change a finding's state, assignee or link, and no other."""
    finding.refresh_from_db(from_queryset=Finding.objects.select_for_update(no_key=True))
    assigned = finding.assignee_id
    if "assignee" in asked:
        members = finding.dataset.project.memberships.filter(user__is_active=True)
        member = members.filter(user__username=asked["assignee"]).first()
        if asked["assignee"] and not member:
            raise RefusedError(f"`assignee`: `{asked['assignee']}` is not a member of the project")
        finding.assignee = member.user if member else None
    if "link" in asked:
        finding.link = asked["link"] or ""
    if "state" in asked:
        finding.state, finding.triaged_by = asked["state"], by
    finding.save()
    if finding.assignee_id not in (None, assigned):
        signals.finding_assigned.send(Finding, finding=finding, by=by)


def comment(finding: Finding, by: User, fingerprint: str, body: str) -> FindingComment:
    """Add to the thread, once however often the request with this fingerprint is sent."""

    def write() -> FindingComment:
        rates.spend(settings.COMMENT_RATE, "comment", "user", by.pk, what="comments")
        written = finding.comments.create(author=by, body=body)
        signals.finding_commented.send(FindingComment, comment=written)
        return written

    return make_once(fingerprint, finding.comments.all(), write)


def delete_comment(finding: Finding, by: User, comment_id: int) -> None:
    written = get_object_or_404(finding.comments, pk=comment_id)
    if written.author != by and role_in(by, finding.dataset.project) != Role.OWNER:
        raise PermissionDenied("Only its author or an owner can delete a comment.")
    written.delete()


def add_note(run: Run, by: User, text: str, is_last: bool) -> Note:
    notes = run.history.dataset.notes
    return notes.update_or_create(run=run.slug, text=text, defaults={"author": by, "is_last": is_last})[0]


@transaction.atomic
def change_settings(dataset: Dataset, asked: dict[str, Any]) -> None:
    """Set the main branch, whereupon all runs are judged again, or the repository."""
    dataset.project.lock()
    history, _ = History.objects.select_for_update(no_key=True).get_or_create(dataset=dataset)
    if "repository" in asked:
        address = urlsplit(asked["repository"] or "")._replace(query="", fragment="").geturl()
        history.repository = address.rstrip("/").removesuffix(".git")
    if (branch := asked.get("main_branch", history.main_branch) or "") != history.main_branch:
        history.main_branch, history.seen, history.has_failed = branch, None, False
    history.save()
    if history.seen is None:
        announce(dataset, changed=True)  # to judge the runs, and for the overview, which shows the main line
    dataset.history = history
