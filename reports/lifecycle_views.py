"""The forms that rename, delete and restore."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from benchsite.accounts.access import deleted_projects, get_project
from benchsite.accounts.models import Role
from reports import lifecycle
from reports.access import Reader
from reports.lifecycle_api import NewName, Restoration, restore
from results.access import get_dataset


@require_POST
def manage_report(request: HttpRequest, reader: Reader) -> HttpResponse:
    report = reader.report
    if "delete" not in request.POST:
        lifecycle.rename_report(report, **NewName.pick(request.POST))
        return redirect(report)
    lifecycle.delete_report(report)
    messages.success(request, f"The report {report.slug} is deleted. It can be restored below.")
    return redirect(report.project)


@require_POST
def manage_dataset(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    found = get_dataset(request.user, project, dataset, Role.EDITOR)
    if "delete" not in request.POST:
        lifecycle.rename_dataset(found, **NewName.pick(request.POST))
        return redirect(found)
    lifecycle.delete_dataset(found)
    messages.success(request, f"The dataset {found.slug} is deleted. It can be restored below.")
    return redirect(found.project)


@require_POST
def manage_project(request: HttpRequest, project: str) -> HttpResponse:
    owned = get_project(request.user, project, Role.OWNER)
    if "delete" not in request.POST:
        lifecycle.rename_project(owned, **NewName.pick(request.POST))
        return redirect(owned)
    lifecycle.set_project_deleted(owned, True)
    messages.success(request, f"The project {owned.slug} is deleted. It can be restored below.")
    return redirect("home")


@require_POST
def restore_project(request: HttpRequest, project: str) -> HttpResponse:
    deleted = get_object_or_404(deleted_projects(request.user), slug=project)
    lifecycle.set_project_deleted(deleted, False)
    return redirect(deleted)


@require_POST
def restore_deleted(request: HttpRequest, project: str) -> HttpResponse:
    return redirect(
        restore(get_project(request.user, project, Role.EDITOR), **Restoration.pick(request.POST))
    )
