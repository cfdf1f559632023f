"""The access log: who changed who may do what, and when. It never holds a secret."""

from datetime import UTC, datetime
from typing import Any

from django.db.models import QuerySet

from benchsite.accounts.models import AccessEvent, Action, Project, User

DETAILS = ("report", "link", "invitation", "email", "expires", "from", "to")

_WORDS: dict[object, str] = {True: "yes", False: "no", "comment": "comment on"}
# Each follows the name of whoever did it.
_SENTENCES = {
    Action.PROJECT_CREATED: "made the project, and owns it",
    Action.PROJECT_RENAMED: "renamed the project from {from} to {to}",
    Action.PROJECT_DELETED: "deleted the project",
    Action.PROJECT_RESTORED: "restored the project",
    Action.MEMBER_ADDED: "added {user} as {to}",
    Action.MEMBER_CHANGED: "changed {user} from {from} to {to}",
    Action.MEMBER_REMOVED: "removed {user}, who was {from}",
    Action.INVITATION_CREATED: "made {offer}",
    Action.INVITATION_ACCEPTED: "accepted {offer}",
    Action.INVITATION_REVOKED: "ended {offer}",
    Action.GRANT_ADDED: "let {user} {to} {report}",
    Action.GRANT_CHANGED: "let {user} {to} {report}, instead of {from} it",
    Action.GRANT_REMOVED: "stopped letting {user} {from} {report}",
    Action.LINK_CREATED: "made secret link {link} to {to} {report}",
    Action.LINK_KEPT: "kept secret link {link} to {report}, which {user} made",
    Action.LINK_REVOKED: "revoked secret link {link} to {from} {report}",
    Action.VISIBILITY_CHANGED: "changed {report} from {from} to {to}",
    Action.FOLLOW_CHANGED: "changed whether non-members see new data in {report} at once, to {to}",
    Action.COMMENTS_CHANGED: "changed who can comment on {report} from {from} to {to}",
    Action.REPORT_RENAMED: "renamed the report {from} to {to}",
    Action.REPORT_DELETED: "deleted the report {report}",
    Action.REPORT_RESTORED: "restored the report {report}, which is {to}",
    Action.REPORT_PUBLISHED: "published revision {to} of {report}",
    Action.SHARING_RESTORED: "restored the sharing of {report}, which is {to}",
    Action.NAME_RELEASED: "released the former {to} name {from}",
    Action.UPLOAD_ERASED: "erased upload {from} of the dataset {to}",
    Action.USER_CREATED: "made the {to} account {user}",
    Action.USER_CHANGED: "changed the account {user} from {from} to {to}",
    Action.USER_DEACTIVATED: "deactivated {user}",
    Action.USER_REACTIVATED: "reactivated {user}",
    Action.USER_LINK_CREATED: "made a {to} link for {user}",
}


def record(
    project: Project | None,
    by: User | None,
    action: Action,
    user: User | None = None,
    *,
    before: object = None,
    after: object = None,
    expires: datetime | None = None,
    **details: object,
) -> None:
    """Log a change, inside its transaction. Without a project, it is for the site's administrators."""
    until = expires and expires.astimezone(UTC).isoformat().replace("+00:00", "Z")
    details |= {"from": before, "to": after, "expires": until}
    given = {name: each for name, each in details.items() if each is not None}
    AccessEvent.objects.create(project=project, by=by, action=action, user=user, details=given)


def events_of(project: Project | None) -> QuerySet[AccessEvent]:
    return AccessEvent.objects.filter(project=project).select_related("by", "user")


def event_json(event: AccessEvent) -> dict[str, Any]:
    fields = {
        "id": event.pk,
        "at": event.at,
        "by": event.by.username if event.by else None,
        "action": event.action,
        "user": event.user.username if event.user else None,
        **{name: event.details.get(name) for name in DETAILS},
    }
    return fields | {"text": _in_words(event, fields)}


def _in_words(event: AccessEvent, fields: dict[str, Any]) -> str:
    # Names and revision numbers stand as they are: to a dict, 1 is True.
    said = {} if event.action.endswith((".renamed", ".released", ".published", ".erased")) else _WORDS
    words = fields | {side: said.get(fields[side], fields[side]) for side in ("from", "to")}
    if fields["report"]:
        purpose = f"to {words['to']} {fields['report']}"
    else:
        purpose = f"to join as {fields['to']}" if event.project_id else "to join the site"
    addressee = f" for {fields['email']}" if fields["email"] else ""
    words["offer"] = f"invitation {fields['invitation']}{addressee} {purpose}"
    sentence = _SENTENCES[Action(event.action)].format_map(words)
    until = f", until {fields['expires'][:10]}" if fields["expires"] else ""
    return f"{fields['by'] or 'The server’s operator'} {sentence}{until}"
