"""An unsaved text as its page would show it, over the data as it is now. A job draws its tables."""

import sys
from dataclasses import dataclass, field
from urllib.parse import quote

from django.template.loader import render_to_string

from benchsite.accounts.access import signed_in
from benchsite.web.costly import step_aside
from reports.access import ReportAccess
from reports.analysis.compute import assemble, blocks_read
from reports.analysis.controls import unplaced_controls
from reports.analysis.errors import BlockError
from reports.analysis.language.document import Document, parse
from reports.analysis.language.titles import written_title
from reports.analysis.table import Table
from reports.attachments import attachments
from reports.former_names import datasets_named
from reports.models import Revision
from reports.pages.page import unsaved_figure
from reports.publishing import kept_params, typed_source
from reports.render.prose import prose
from reports.render.prose.attached import Attached, mentions
from reports.render.prose.references import resolve_references
from reports.revisions import cache, previews
from reports.revisions.inputs import newest_snapshot
from reports.revisions.scheduling import COMPUTE_PREVIEW
from reports.revisions.tables import Tables
from results.formats.problems import InputError, Problem

COST_OF_PARSING = 200  # a character of a report takes as long as this many bytes of a table


@dataclass(frozen=True)
class Preview:
    problems: list[Problem] = field(default_factory=list)
    title: str = ""
    html: str | None = None  # None if the text cannot be read at all
    is_computing: bool = False


def preview(access: ReportAccess, typed: str, params_of: Revision | None, *, wait: bool) -> Preview:
    """Render a typed text, with the tables that are ready. The report may be one that is not saved yet."""
    step_aside(len(typed) * COST_OF_PARSING, has_stored_nothing=True)
    try:
        source = typed_source(typed)
        document = parse(source, params := kept_params(source, params_of))
        results = _results(access, source, params, document, wait)
    except InputError as error:
        return Preview(error.problems)
    except previews.PreviewFailedError as error:
        return Preview([Problem(str(error))])
    pending, read = [], blocks_read(document)

    def table_of(name: str) -> Table:
        if name not in results:
            pending.append(name)
            raise BlockError("it is being computed")
        if table := results[name].table() if name in read else results[name].outline:
            return table
        raise BlockError(*results[name].notes["error"])

    computed = assemble(document, table_of)
    references = resolve_references(document, computed)
    references = {text: each for text, each in references.items() if not (pending and each.error)}
    blocks = list(document.blocks.items())

    def block_html(position: int) -> str:
        name, block = blocks[position]
        if name in computed.errors and name not in pending:
            return render_to_string("reports/failed_block.html", {"name": name, "why": computed.errors[name]})
        if block.hidden or name in pending:
            return "" if block.hidden else '<p class="pending">Computing…</p>'
        table, result = computed.tables[name], results[name]
        if result.outline and table.warnings == result.outline.warnings:
            return str(result.notes["figure"])
        key = "previewed", result.key, tuple(table.warnings)  # `drill` has added one
        return cache.cached(key, lambda: unsaved_figure(table), sys.getsizeof)

    attached = _current_attachments(access)
    article = prose.article(source, block_html, references, explain_errors=True, passes=[attached])
    problems = [
        *unplaced_controls(document, {name: table.layout for name, table in computed.tables.items()}),
        *(problem for name, problem in computed.errors.items() if name not in pending),
        *(Problem(each.error, each.line) for each in references.values() if each.error),
        *(_not_attached(source, name) for name in mentions(source).names if not attached.url(name)),
    ]
    return Preview(
        sorted(problems, key=lambda each: each.line or 0), document.title, article.html, bool(pending)
    )


def title_of(typed: str) -> str | None:
    """Return the title as it is written, or None if the text cannot be read that far."""
    try:
        return written_title(typed_source(typed))
    except InputError:
        return None


def _results(
    access: ReportAccess, source: str, params: dict[str, str], document: Document, wait: bool
) -> dict[str, previews.Result]:
    """Return the results that are ready, by block, and ask for the others."""
    report = access.report
    named = datasets_named(report.project, document.datasets)
    inputs = {name: newest_snapshot(report, each) for name, each in named.items()}
    tables = Tables(document, inputs)
    blocks = {name: tables.fingerprint(name) for name in document.blocks}
    details = {
        "source": source,
        "params": params,
        "inputs": inputs,
        "report": report.pk,
        "blocks": [*blocks.items()],
    }
    found = previews.ask(
        signed_in(access.visitor), report.project, COMPUTE_PREVIEW, blocks.values(), details, wait
    )
    return {name: found[each] for name, each in blocks.items() if each in found}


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
