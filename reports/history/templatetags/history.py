import re
from typing import Any

from django import template

from benchsite.accounts.models import Project
from reports.history import wording
from reports.history.access import rights
from reports.history.scheduling import histories_in, histories_of
from reports.history.status import Status
from reports.render.table.numbers import MISSING, significant
from results.models import Dataset

register = template.Library()
register.filter(wording.percent)


@register.filter
def measured(value: float | None) -> str:
    return MISSING if value is None else significant(value)


@register.filter
def after_number(unit: str | None) -> str:
    return re.sub("^1/", "/", unit or "")


@register.inclusion_tag("history/status.html", takes_context=True)
def status_of(context: template.RequestContext, subject: Project | Dataset) -> dict[str, Any]:
    """Show a member whether anything is wrong in a project or a dataset, if it has histories."""
    project, dataset = (subject, None) if isinstance(subject, Project) else (subject.project, subject)
    if not (granted := rights(context.request.user, project))["is_member"]:
        return {}
    histories = histories_of([dataset]) if dataset else histories_in(project)
    return {"status": histories and Status.of(histories), "project": project, "dataset": dataset, **granted}
