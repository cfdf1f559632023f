"""The first table of the overview that a dataset would have. Nothing is stored."""

from dataclasses import replace

from django.contrib.auth.models import AnonymousUser

from benchsite.accounts.models import Project, Role
from reports.access import ReportAccess
from reports.analysis.overview import Overview
from reports.models import Report, Revision
from reports.pages.page import Page
from results.formats.combine import Dataset

NAME = "preview"


def first_table(dataset: Dataset) -> str:
    """Return the table's HTML, or nothing if the overview opens with none."""
    tables = Overview(NAME, dataset).tables.values()
    if (first := next((table for table in tables if not table.chart), None)) is None:
        return ""
    report = Report(project=Project(slug=NAME), slug=NAME)
    page = Page(ReportAccess(report, AnonymousUser(), Role.VIEWER), Revision(report=report, number=0))
    return page.figure(replace(first, warnings=[]))
