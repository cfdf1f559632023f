"""`benchsite export-project` and `benchsite import-project`."""

import argparse
from pathlib import Path

from benchsite.cli.errors import CommandError
from benchsite.cli.site import draft_file, migrate
from benchsite.client.console import counted, plain, say


def export_project(arguments: argparse.Namespace) -> None:
    migrate()
    from benchsite.accounts.models import Project
    from benchsite.archive.writing import write_archive

    project = Project.objects.filter(slug=arguments.project).first()
    if project is None:
        raise CommandError(plain(f"There is no project `{arguments.project}`."))
    output = Path(arguments.output)
    try:
        if output.exists() and not output.is_file():
            raise CommandError(plain(f"{output}: this is not a plain file"))
        # Never half an archive in place of last night's whole one.
        with draft_file(output.parent) as draft:
            with draft.open("wb") as file:
                write_archive(project, file)
            draft.replace(output)
    except OSError as error:
        raise CommandError(plain(f"{output}: {error.strerror}")) from None


def import_project(arguments: argparse.Namespace) -> None:
    migrate()
    from benchsite.archive.importing import import_archive
    from benchsite.archive.reading import ArchiveError
    from reports.models import Visibility

    accounts = {old: new or old for old, _, new in (text.partition("=") for text in arguments.user)}
    try:
        with Path(arguments.archive).open("rb") as file:
            imported = import_archive(file, arguments.name, accounts)
    except OSError as error:
        raise CommandError(plain(f"{arguments.archive}: {error.strerror}")) from None
    except ArchiveError as error:
        raise CommandError(plain(f"{error} (Nothing was imported.)")) from None
    project = imported.project
    datasets, reports = (
        counted(project.datasets.count(), "dataset"),
        counted(project.reports.count(), "report"),
    )
    say(f"Imported `{project.slug}`{', still deleted' if project.deleted_at else ''}: {datasets}, {reports}.")
    roles = dict(project.memberships.values_list("user", "role"))
    for match in imported.people:
        say(f"{match}: {roles.get(match.account.pk, 'not a member')}")
    if any(match.is_new for match in imported.people):
        say("New accounts have no password: `benchsite link USER` prints a sign-in link.")
    for report in project.reports.exclude(visibility=Visibility.PRIVATE).order_by("slug"):
        say(f"The report `{report.slug}` is {report.visibility} here too.")
    if imported.ended_links:
        say(f"{counted(imported.ended_links, 'secret link')} will not work here; make new ones.")
