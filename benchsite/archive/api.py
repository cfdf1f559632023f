from tempfile import TemporaryFile

from django.db.models import Sum
from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from benchsite.accounts.access import get_project
from benchsite.accounts.models import Role
from benchsite.archive.writing import write_archive
from benchsite.web.api import Endpoint
from benchsite.web.costly import step_aside


@extend_schema(tags=["projects"])
class ProjectArchive(Endpoint):
    @extend_schema(operation_id="export_project", responses={(200, "application/zip"): bytes})
    def get(self, request: Request, project: str) -> FileResponse:
        """The whole project, for `benchsite import-project`. For owners."""
        found = get_project(request.user, project, Role.OWNER)
        step_aside(lambda: found.datasets.aggregate(size=Sum("uploads__size", default=0))["size"])
        file = TemporaryFile()  # noqa: SIM115 (the response closes it)
        write_archive(found, file)
        file.seek(0)
        return FileResponse(
            file, as_attachment=True, filename=f"{project}.zip", content_type="application/zip"
        )
