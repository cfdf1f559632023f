"""Publishes the reports in examples/, through the same functions as an upload and a PUT."""

from pathlib import Path

from django.db import transaction

from benchsite.accounts.models import Project, Role, User
from benchsite.locations import bundled
from reports.analysis.language.document import parse
from reports.analysis.local import data_files
from reports.former_names import present_names
from reports.models import Report, Visibility
from reports.publishing import save_report
from results import uploads
from results.formats.folders.bundle import read_bundle
from results.formats.options import parse_options

FIRST_EXAMPLE = "meltdown"


@transaction.atomic
def install(owner: User) -> str | None:
    """Publish the examples once, in a new project. Return the path to see first, unless it was deleted.

    A later start leaves the project alone: by then it may hold edits, private uploads and deleted reports.
    """
    sources = sorted(
        bundled("examples").glob("*/report.md"), key=lambda path: path.parent.name == FIRST_EXAMPLE
    )
    name = "demo"
    while project := Project.objects.filter(slug=present_names({"project": name})["project"]).first():
        examples = Report.everything.filter(project=project, slug__in=[path.parent.name for path in sources])
        if examples.exists() and project.memberships.filter(user=owner, role=Role.OWNER).exists():
            first = project.reports.filter(slug=FIRST_EXAMPLE).first() or project
            return None if project.deleted_at else first.get_absolute_url()
        name += "_"
    return [_publish(owner, name, source) for source in sources][-1].get_absolute_url()


def _publish(owner: User, project: str, path: Path) -> Report:
    source = path.read_text(encoding="utf-8")
    for dataset, files, options in data_files(parse(source), path.parent):
        hints = uploads.hints_of(Project.objects.filter(slug=project).first(), dataset)
        uploads.store(owner, project, dataset, read_bundle(files, parse_options(options), hints), options)
    return save_report(owner, project, path.parent.name, source, {}, visibility=Visibility.PUBLIC).report
