"""An unsaved text as its page would show it, over the data as it is now. Nothing is stored."""

from dataclasses import dataclass, field
from urllib.parse import quote

from django.template.loader import render_to_string

from reports.access import ReportAccess
from reports.analysis.compute import Computed, assemble
from reports.analysis.language.document import Document, parse
from reports.attachments import attachments
from reports.former_names import datasets_named
from reports.models import Report, Revision
from reports.pages.page import Page
from reports.publishing import kept_params, typed_source
from reports.render.prose import prose
from reports.render.prose.attached import Attached, mentions
from reports.render.prose.references import resolve_references
from reports.revisions.inputs import newest_snapshot
from reports.revisions.tables import Tables
from results.formats.combine import Dataset
from results.formats.problems import InputError, Problem
from results.formats.shape import Shape


@dataclass(frozen=True)
class Preview:
    problems: list[Problem] = field(default_factory=list)
    title: str = ""
    html: str | None = None  # None if the text cannot be read at all


def preview(access: ReportAccess, typed: str, params_of: Revision | None) -> Preview:
    """Compute and render a typed text. The report may be one that is not saved yet."""
    try:
        source = typed_source(typed)
        document = parse(source, kept_params(source, params_of))
    except InputError as error:
        return Preview(error.problems)
    computed = _computed(access.report, document)
    references = resolve_references(document, computed)
    page, blocks = Page(access, Revision(report=access.report, number=0)), list(document.blocks.items())

    def block_html(position: int) -> str:
        name, block = blocks[position]
        if name in computed.errors:
            return render_to_string("reports/failed_block.html", {"name": name, "why": computed.errors[name]})
        return "" if block.hidden else page.figure(computed.tables[name])

    attached = _current_attachments(access)
    article = prose.article(source, block_html, references, explain_errors=True, passes=[attached])
    problems = [
        *computed.errors.values(),
        *(Problem(each.error, each.line) for each in references.values() if each.error),
        *(_not_attached(source, name) for name in mentions(source).names if not attached.url(name)),
    ]
    return Preview(sorted(problems, key=lambda each: each.line or 0), document.title, article.html)


def _computed(report: Report, document: Document) -> Computed:
    """Compute the tables. The datasets that the text does not name have no rows, and serve as suggestions."""
    others = dict.fromkeys(
        report.project.datasets.values_list("slug", flat=True), Dataset.without_rows(Shape())
    )
    named = datasets_named(report.project, document.datasets)
    tables = Tables(document, {name: newest_snapshot(report, each) for name, each in named.items()}, others)
    return assemble(document, lambda name: tables.make(name)[0])


def _current_attachments(access: ReportAccess) -> Attached:
    current = {each.name: each for each in access.report.current_attachments} if access.report.pk else {}
    return Attached(
        lambda name: f"{access.path}/attachments/{quote(name)}" if name in current else None,
        lambda name: attachments.text_of(current.get(name)),
    )


def _not_attached(source: str, name: str) -> Problem:
    lines = enumerate(source.split("\n"), start=1)
    line = next((number for number, text in lines if name in text or quote(name) in text), None)
    return Problem(f"`{name}` is not attached", line)
