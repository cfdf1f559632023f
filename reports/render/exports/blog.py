"""A report as HTML that survives pasting into a blog: inline styles, and no script or style sheet."""

import re
from html import escape
from itertools import groupby

from reports.render.exports.embedding import embedding_passes, picture_html
from reports.render.exports.exported_report import Block, ExportedReport
from reports.render.table import caption
from reports.render.table.sheets import FILLS, Entry, Row, Sheet, Sheets

CELL = "padding:2px 8px;border:1px solid #d9dee4;color:#1c2128;white-space:nowrap"
HEADER = f"{CELL};background:#f6f7f9"
TABLE = "border-collapse:collapse;width:auto;margin:0.5em 0;font-size:13px;background:#fff"
FRAME = "overflow-x:auto"
QUIET = "color:#59636e;font-size:0.875em"
CODE = "padding:0.7em;overflow-x:auto;background:#f6f7f9;color:#1c2128"
# By a tag of the prose, or by its class.
STYLES = {
    "pre": CODE,
    "blockquote": "margin-left:0;padding-left:1em;border-left:3px solid #d9dee4",
    "img": "max-width:100%",
    "th": f"{HEADER};text-align:left",
    "td": CELL,
    ".typed": TABLE,
    ".frame": FRAME,
    ".right": "text-align:right",
    ".center": "text-align:center",
    ".number": "font-weight:bold",
    ".footnotes": "font-size:0.875em",
    ".caveat": "color:#59636e",
    ".added": f"background:#{FILLS['better1']}",
    ".removed": f"background:#{FILLS['worse1']}",
}
# Users' `<` is escaped by now, so these are all ours. A figure's tags come with their style.
_UNSTYLED_TAG = re.compile(r'<(?P<tag>\w+)\b(?! style=)(?: class="(?P<name>\w+)")?')


def blog_html(report: ExportedReport) -> str:
    article = report.article(lambda block: _figure(report, block), embedding_passes(report))
    title = escape(report.title)
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title></head><body>\n'
        f"<h1>{title}</h1>\n{_paragraph(report.byline, QUIET)}{''.join(map(_paragraph, report.notices))}"
        f"{_UNSTYLED_TAG.sub(_styled, article.html)}</body></html>\n"
    )


def _styled(match: re.Match[str]) -> str:
    style = ";".join(STYLES[key] for key in (match["tag"], f".{match['name']}") if key in STYLES)
    return f'<{match["tag"]} style="{style}"' if style else f"<{match['tag']}"


def _paragraph(text: str, style: str = "margin:0.3em 0") -> str:
    return f'<p style="{style}">{escape(text)}</p>' if text else ""


def _figure(report: ExportedReport, block: Block) -> str:
    if (table := block.table) is None:
        return _paragraph(block.failure)
    bold, quiet = "margin:0.3em 0;font-weight:bold", f"margin:0.3em 0;{QUIET}"
    parts = [
        _paragraph(table.title, bold),
        _paragraph(caption.tally(table), bold),
        _paragraph(caption.caption(table), quiet),
        *map(_paragraph, caption.findings(table)),
        *(_paragraph(f"Warning: {warning}") for warning in table.warnings),
    ]
    if table.chart:
        parts.append(picture_html(report, table.id, "png", 'style="width:100%;max-width:860px"'))
    else:
        sheets = Sheets(table)
        parts += [_paragraph(sheet.title, bold) + _table(sheet) for sheet in sheets.panels]
        parts.append(_paragraph(sheets.key_text(), quiet))
    return f'<div style="margin:1.5em 0" id="block-{escape(block.id)}">{"".join(parts)}</div>\n'


def _table(sheet: Sheet) -> str:
    head = []
    for depth, line in enumerate(sheet.header_rows()):
        cells = [
            f'<th style="{HEADER};text-align:left">{escape(text)}</th>' for text in line[: len(sheet.corner)]
        ]
        for headings, run in groupby(sheet.columns, key=lambda column: column[: depth + 1]):
            span = len(list(run))
            cells.append(
                f'<th style="{HEADER};text-align:center" colspan="{span}">{escape(headings[-1])}</th>'
            )
        head.append(f"<tr>{''.join(cells)}</tr>")
    return (
        f'<div style="{FRAME}"><table style="{TABLE}"><thead>{"".join(head)}</thead>'
        f"<tbody>{''.join(map(_row, sheet.rows))}</tbody></table></div>"
    )


def _row(row: Row) -> str:
    style = f"{CELL};font-weight:bold" if row.is_summary else CELL
    labels = "".join(f'<td style="{style};text-align:left">{escape(label)}</td>' for label in row.labels)
    return f"<tr>{labels}{''.join(_cell(entry, style) for entry in row.entries)}</tr>"


def _cell(entry: Entry, style: str) -> str:
    fill = f";background:#{FILLS[entry.tone]}" if entry.tone in FILLS else ""
    return f'<td style="{style};text-align:right{fill}">{escape(entry.marked)}</td>'
