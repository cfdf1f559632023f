"""The forms that rename, delete and restore."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from benchsite.accounts.access import deleted_projects, get_project, signed_in
from benchsite.accounts.models import Project, Role
from reports import former_names
from reports.access import ReportAccess
from reports.models import Report
from reports.trash import erasing, lifecycle
from reports.trash.api import NewName, Restoration
from reports.trash.lifecycle import restore
from results.access import get_dataset, get_upload
from results.models import Dataset

Thing = TypeVar("Thing", Report, Dataset, Project)


@require_POST
def manage_report(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    rename = partial(lifecycle.rename_report, by=signed_in(request.user))
    return _rename_or_delete(request, access.report, rename, lifecycle.delete_report)


@require_POST
def manage_dataset(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    found = get_dataset(request.user, project, dataset, Role.EDITOR)
    return _rename_or_delete(request, found, lifecycle.rename_dataset, lifecycle.delete_dataset)


@require_POST
def erase_upload(request: HttpRequest, project: str, dataset: str, upload: int) -> HttpResponse:
    found = get_upload(request.user, project, dataset, upload, Role.OWNER)
    erasing.erase(found, signed_in(request.user))
    messages.success(request, f"Erased {found}. The revisions that read it are computed again without it.")
    return redirect(found.dataset)


@require_POST
def manage_project(request: HttpRequest, project: str) -> HttpResponse:
    owned = get_project(request.user, project, Role.OWNER)
    rename = partial(lifecycle.rename_project, by=signed_in(request.user))
    return _rename_or_delete(request, owned, rename, partial(lifecycle.set_project_deleted, deleted=True))


def _rename_or_delete(
    request: HttpRequest, thing: Thing, rename: Callable[[Thing, str], None], delete: Callable[..., None]
) -> HttpResponse:
    if "delete" not in request.POST:
        rename(thing, NewName.pick(request.POST)["slug"])
        return redirect(thing)
    delete(thing, by=signed_in(request.user))
    messages.success(
        request, f"The {thing._meta.verbose_name} {thing.slug} is deleted. It can be restored below."
    )
    return redirect("home" if isinstance(thing, Project) else thing.project)


@require_POST
def restore_project(request: HttpRequest, project: str) -> HttpResponse:
    deleted = get_object_or_404(deleted_projects(request.user), slug=project)
    lifecycle.set_project_deleted(deleted, False, signed_in(request.user))
    return redirect(deleted)


@require_POST
def restore_deleted(request: HttpRequest, project: str) -> HttpResponse:
    editable = get_project(request.user, project, Role.EDITOR)
    return redirect(restore(editable, signed_in(request.user), **Restoration.pick(request.POST)))


@require_POST
def release_name(request: HttpRequest, project: str, former: int) -> HttpResponse:
    owned = get_project(request.user, project, Role.OWNER)
    former_names.release(owned, former, signed_in(request.user))
    return redirect(owned)
