"""The first table of the overview that a dataset would have. Nothing is stored."""

from dataclasses import replace

from django.contrib.auth.models import AnonymousUser
from django.template.loader import render_to_string

from benchsite.accounts.models import Project, Role
from reports.access import ReportAccess
from reports.analysis.compute import compute
from reports.analysis.language.document import parse
from reports.analysis.overview import overview_source
from reports.models import Report, Revision
from reports.pages.page import Page
from reports.revisions.reuse import with_joined
from results.formats.combine import Dataset

NAME = "preview"


def first_table(dataset: Dataset) -> str:
    """Return the table's HTML, or nothing if the overview has only charts."""
    document = parse(overview_source(NAME, dataset))
    shown = (name for name, block in document.blocks.items() if block.kind == "table" and not block.hidden)
    if (first := next(shown, None)) is None:
        return ""
    needed = {name: document.blocks[name] for name in with_joined(first, document)}
    computed = compute(replace(document, blocks=needed), {NAME: dataset})
    if first in computed.errors:
        return render_to_string("reports/failed_block.html", {"name": first, "why": computed.errors[first]})
    report = Report(project=Project(slug=NAME), slug=NAME)
    page = Page(ReportAccess(report, AnonymousUser(), Role.VIEWER), Revision(report=report, number=0))
    return page.figure(replace(computed.tables[first], warnings=[]))
