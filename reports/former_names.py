"""A renamed project, dataset or report keeps its former names, until an owner releases them.

No one else can take such a name, so a request can be sent on to the present one before it is authorised.
"""

from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from benchsite.accounts import log
from benchsite.accounts.models import Action, Project, User
from benchsite.web.addresses import LONGEST_NAME
from benchsite.web.errors import RefusedError
from benchsite.web.prepared import Prepared, Slot
from reports.models import FormerName, Report
from results.models import Dataset
from results.signals import names_given

Named = Project | Dataset | Report
KINDS = ("project", "dataset", "report")
_ANY_FORMER = Prepared(lambda: FormerName.objects.filter(slug__in=[*map(Slot, KINDS)]).values_list("pk")[:1])


def present_names(names: dict[str, str]) -> dict[str, str]:
    """Return a `project`'s name, and that of a `dataset` or `report` in it, as they are now."""
    present = dict(names)
    if _ANY_FORMER(**{kind: names.get(kind, "") for kind in KINDS}):
        for kind in (kind for kind in KINDS if kind in names):
            if former := _former(kind, present["project"]).filter(slug=names[kind]).first():
                present[kind] = former.target.slug
    return present


def datasets_named(project: Project, names: Iterable[str]) -> dict[str, Dataset]:
    """Return the datasets that a report's text means by these names."""
    wanted = set(names)
    found = {each.slug: each for each in project.datasets.filter(slug__in=wanted)}
    if unknown := wanted - found.keys():
        renamed = _former("dataset", project.slug).filter(slug__in=unknown, dataset__deleted_at=None)
        found |= {each.slug: each.dataset for each in renamed if each.dataset}
    return found


def is_free(kind: str, project: str, slug: str) -> bool:
    return not (_holders(kind, project).filter(slug=slug) or _former(kind, project).filter(slug=slug))


def free_report_name(project: Project, stem: str, ending: str = "") -> str:
    """Return the stem with the ending, numbered from 2 while that name is taken."""
    endings = (f"{ending}-{number}" if number > 1 else ending for number in count(1))
    slugs = (stem[: LONGEST_NAME - len(each)] + each for each in endings)
    return next(slug for slug in slugs if is_free("report", project.slug, slug))


def rename(thing: Named, slug: str) -> None:
    """Give it another name, and keep the present one as a former name. Callers hold the project's lock."""
    kind, project = _kind_and_project(thing)
    if _holders(kind, project.slug).filter(slug=slug).exists():
        raise RefusedError(f"There is already a {kind} `{slug}`.", 409)
    own = {"project": project, "dataset": None, "report": None, kind: thing}
    FormerName.objects.filter(**own, slug=slug).delete()
    _refuse_former(thing, slug)
    FormerName.objects.create(**own, slug=thing.slug)
    thing.slug = slug
    thing.save()


@transaction.atomic
def release(project: Project, name_id: int, by: User) -> None:
    project.lock()
    name = get_object_or_404(project.former_names, pk=name_id)
    readers = Report.everything.filter(datasets=name.dataset) if name.dataset else []
    if using := [report.slug for report in readers if name.slug in report.newest.inputs]:
        raise RefusedError(f"The text of the report `{using[0]}` names the dataset `{name.slug}`.", 409)
    log.record(project, by, Action.NAME_RELEASED, before=name.slug, after=name.kind)
    name.delete()


@receiver(pre_save, sender=Project)
@receiver(pre_save, sender=Dataset)
@receiver(pre_save, sender=Report)
def _refuse_new_under_former_name(instance: Named, raw: bool, **_: Any) -> None:
    """Refuse to make anything under a former name, even in a request from before the rename."""
    if instance.pk is None and not raw:
        _refuse_former(instance, instance.slug)


@receiver(names_given)
def _follow_in_form(names: dict[str, str], **_: Any) -> None:
    names.update(present_names(names))


class FollowRenames(MiddlewareMixin):
    """Serves a request under the present names, and redirects a page that its reader may have.

    A report is read far more often than it is renamed, so it is first sought under the given names.
    """

    def __call__(self, request: HttpRequest) -> Any:
        response: Any = super().__call__(request)
        names = getattr(request, "names_as_given", None)
        if names and response.status_code == 404 and present_names(names) != names:
            return super().__call__(request)
        return response

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: Any, kwargs: dict[str, Any]
    ) -> None:
        if "project" in kwargs:
            asked = {kind: kwargs[kind] for kind in KINDS if kind in kwargs}
            if "report" in asked and request.method == "GET" and not hasattr(request, "names_as_given"):
                request.names_as_given = asked  # type: ignore[attr-defined]
            elif (present := present_names(asked)) != asked:
                kwargs.update(present)
                request.was_renamed = True  # type: ignore[attr-defined]

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        match = request.resolver_match
        if not (match and match.url_name and hasattr(request, "was_renamed") and request.method == "GET"):
            return response
        if response.status_code != 200 or not response["Content-Type"].startswith("text/html"):
            return response
        return HttpResponseRedirect(reverse(match.view_name, kwargs=match.kwargs, query=request.GET))


def _refuse_former(thing: Named, slug: str) -> None:
    kind, project = _kind_and_project(thing)
    if _former(kind, project.slug).filter(slug=slug).exists():
        raise RefusedError(
            f"A {kind} was renamed from `{slug}`. It keeps that name too, until an owner releases it.", 409
        )


def _former(kind: str, project: str) -> QuerySet[FormerName]:
    if kind == "project":
        return FormerName.objects.filter(dataset=None, report=None)
    return FormerName.objects.filter(project__slug=project).exclude(**{kind: None})


def _holders(kind: str, project: str) -> QuerySet[Any]:
    if kind == "project":
        return Project.objects.all()
    return (Dataset if kind == "dataset" else Report).objects.filter(project__slug=project)


def _kind_and_project(thing: Named) -> tuple[str, Project]:
    return str(thing._meta.model_name), thing if isinstance(thing, Project) else thing.project
