"""Publishes the reports in examples/, through the same functions as an upload and a PUT."""

from pathlib import Path

from benchsite.accounts.models import User
from benchsite.locations import bundled
from benchsite.welcome import free_project_name
from reports import sharing
from reports.analysis.document import parse
from reports.analysis.local import data_files
from reports.models import Report, Visibility
from reports.publishing import save_report
from results import uploads

FIRST_EXAMPLE = "meltdown"


def install(owner: User) -> str:
    """The path of the report to see first."""
    project = free_project_name("demo", owner)
    sources = sorted(
        bundled("examples").glob("*/report.md"), key=lambda path: path.parent.name == FIRST_EXAMPLE
    )
    return [_publish(owner, project, source) for source in sources][-1].get_absolute_url()


def _publish(owner: User, project: str, path: Path) -> Report:
    source = path.read_text(encoding="utf-8")
    for dataset, files, options in data_files(parse(source), path.parent):
        uploads.store(
            owner, project, dataset, uploads.understand(owner, project, dataset, files, options), options
        )
    saved = save_report(owner, project, path.parent.name, source, {})
    if saved.created:
        sharing.change_settings(saved.report, {"visibility": Visibility.PUBLIC}, owner)
    return saved.report
