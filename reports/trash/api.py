"""Renaming and deleting projects and datasets, and a project's deleted things."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import deleted_projects, get_project, signed_in
from benchsite.accounts.models import Project, Role
from benchsite.web.api import LARGEST_ID, Endpoint, Fields, NameField, PageQuery, page, page_of
from reports import former_names
from reports.models import FormerName
from reports.trash import erasing, lifecycle
from reports.trash.lifecycle import deleted_things, restore
from results import corrections
from results.access import get_dataset, get_upload
from results.correction_api import OneUpload
from results.models import Upload


class NewName(Fields):
    slug = NameField()


class Restoration(Fields):
    kind = serializers.ChoiceField(["report", "dataset", "upload"])
    id = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)


class Deleted(Restoration):
    slug = serializers.CharField()
    deleted_at = serializers.DateTimeField()


class Restored(Fields):
    id = serializers.IntegerField(
        required=False, help_text="Of an upload; a new one if it had to be read again"
    )
    slug = serializers.CharField(help_text="Of an upload, its name")


class PurgeQuery(Fields):
    purge = serializers.BooleanField(default=False, help_text="Erase it for good. For owners.")


class FormerNameJson(NewName):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(former_names.KINDS)
    now = serializers.CharField(source="target.slug", help_text="The present name")


def names_of(project: Project) -> QuerySet[FormerName]:
    return project.former_names.select_related("project", "dataset", "report")


@extend_schema(tags=["datasets"])
class DeletableDataset(Endpoint):
    """Adds DELETE to a dataset. It is here because only the reports know whether one is in use."""

    @extend_schema(operation_id="delete_dataset", responses={204: None})
    def delete(self, request: Request, project: str, dataset: str) -> Response:
        """Delete a dataset that no report names, and its overview. It can be restored."""
        found = get_dataset(request.user, project, dataset, Role.EDITOR)
        lifecycle.delete_dataset(found, signed_in(request.user))
        return Response(status=204)


@extend_schema(tags=["datasets"])
class DeletableUpload(OneUpload):
    """Adds DELETE to an upload. It is here because erasing one reaches into the reports."""

    @extend_schema(operation_id="delete_upload", parameters=[PurgeQuery], responses={204: None})
    def delete(self, request: Request, project: str, dataset: str, upload: int) -> Response:
        """Take an upload out of its dataset. It can be restored, unless it is purged."""
        purge = PurgeQuery.pick(request.query_params)["purge"]
        found = get_upload(request.user, project, dataset, upload, Role.OWNER if purge else Role.EDITOR)
        (erasing.erase if purge else corrections.delete)(found, signed_in(request.user))
        return Response(status=204)


@extend_schema(tags=["datasets"])
class DatasetName(Endpoint):
    @extend_schema(operation_id="rename_dataset", request=NewName, responses=NewName)
    def put(self, request: Request, project: str, dataset: str) -> Response:
        """Rename a dataset that no report names."""
        found = get_dataset(request.user, project, dataset, Role.EDITOR)
        lifecycle.rename_dataset(found, **NewName.read(request))
        return Response({"slug": found.slug})


@extend_schema(tags=["projects"])
class OneProject(Endpoint):
    @extend_schema(operation_id="rename_project", request=NewName, responses=NewName)
    def patch(self, request: Request, project: str) -> Response:
        """Rename a project. Its former name leads to it until it is released. For owners."""
        owned = get_project(request.user, project, Role.OWNER)
        lifecycle.rename_project(owned, **NewName.read(request), by=signed_in(request.user))
        return Response({"slug": owned.slug})

    @extend_schema(operation_id="delete_project", responses={204: None})
    def delete(self, request: Request, project: str) -> Response:
        """Hide a project and all in it from everyone, until an owner restores it."""
        owned = get_project(request.user, project, Role.OWNER)
        lifecycle.set_project_deleted(owned, True, signed_in(request.user))
        return Response(status=204)


@extend_schema(tags=["projects"])
class ProjectRestoration(Endpoint):
    @extend_schema(operation_id="restore_project", request=None, responses={204: None})
    def post(self, request: Request, project: str) -> Response:
        """Bring a deleted project back, with its reports private until their sharing is confirmed."""
        deleted = get_object_or_404(deleted_projects(request.user), slug=project)
        lifecycle.set_project_deleted(deleted, False, signed_in(request.user))
        return Response(status=204)


@extend_schema(tags=["projects"])
class Trash(Endpoint):
    @extend_schema(operation_id="list_deleted", responses=page_of(Deleted))
    def get(self, request: Request, project: str) -> Response:
        """The project's deleted reports, datasets and uploads. For editors."""
        things = deleted_things(get_project(request.user, project, Role.EDITOR))
        listed = [
            {"kind": kind, **row}
            for kind, rows in things.items()
            for row in rows.order_by("pk").values("id", "slug", "deleted_at")
        ]
        return Response({"results": listed, "next": None})

    @extend_schema(operation_id="restore", request=Restoration, responses=Restored)
    def post(self, request: Request, project: str) -> Response:
        """Bring one back. A report is private until its sharing is confirmed; a taken name gets a number.

        An upload may also be one that was replaced. It takes the place of what replaced it.
        """
        editable = get_project(request.user, project, Role.EDITOR)
        restored = restore(editable, signed_in(request.user), **Restoration.read(request))
        if isinstance(restored, Upload):
            return Response({"id": restored.pk, "slug": restored.name})
        return Response({"slug": restored.slug})


@extend_schema(tags=["projects"])
class FormerNames(Endpoint):
    @extend_schema(
        operation_id="list_former_names", parameters=[PageQuery], responses=page_of(FormerNameJson)
    )
    def get(self, request: Request, project: str) -> Response:
        """The former names of the project and of its datasets and reports. For owners."""
        names = names_of(get_project(request.user, project, Role.OWNER))
        return page(request, names, lambda each: FormerNameJson(each).data)


@extend_schema(tags=["projects"])
class OneFormerName(Endpoint):
    @extend_schema(operation_id="release_former_name", responses={204: None})
    def delete(self, request: Request, project: str, former: int) -> Response:
        """Release a former name, so that it leads nowhere and can be taken. For owners."""
        former_names.release(get_project(request.user, project, Role.OWNER), former, signed_in(request.user))
        return Response(status=204)
