"""A report as one HTML file, with the site's own styles and scripts inside it."""

import json
import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path

from reports.analysis.table import Table
from reports.render.exports.embedding import data_url, embedding_passes, picture_html, picture_text
from reports.render.exports.exported_report import Block, Chart, Comment, ExportedReport, Thread
from reports.render.prose.prose import Heading, comment_html
from reports.render.table import caption
from reports.render.table.html_table import HtmlTable
from reports.render.table.presentation import of_all_rows
from reports.render.table.selectors import Selector, displayed_values, selectors_of, value_index
from reports.render.table.selectors_html import selectors_form

STYLE_SHEETS = ("site", "tables", "report", "charts", "discussion", "print", "exported")
ENTRY = "exported.js"
MOST_CELLS_UNDER_A_CHART = 4000
_IMPORT = re.compile(r'\b(from|import) "\./([\w-]+\.js)"')


def html_file(report: ExportedReport, static: Path) -> str:
    selectors = selectors_of(
        report.controls, (block.table for block in report.displayed.values() if block.table)
    )
    article = report.article(lambda block: _figure(report, block, selectors), embedding_passes(report))
    scripts = _scripts(
        static, with_charts=any(block.id in report.charts for block in report.displayed.values())
    )
    hashes = " ".join(f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'" for _, code in scripts)
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src data: {hashes}"
    styles = "\n".join(_read(static / "css" / f"{name}.css") for name in STYLE_SHEETS)
    byline = f'<p class="byline quiet">{escape(report.byline)}</p>' if report.byline else ""
    notices = "".join(f'<p class="notice">{escape(notice)}</p>' for notice in report.notices)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}; base-uri 'none'; form-action 'none'">
<title>{escape(report.title)}</title>
<link rel="icon" href="{data_url((static / "icon.svg").read_bytes())}">
<style>{styles}</style>
</head>
<body>
<div class="reading">
<main id="article">{_contents(article.headings)}
<article><h1>{escape(report.title)}</h1>{byline}{notices}
<div class="choices">{selectors_form(selectors, ())}</div>
{article.html}</article>
</main>{_discussion(report.threads)}
</div>
{"".join(f'<script type="{kind}">{code}</script>' for kind, code in scripts)}
</body>
</html>
"""


def _scripts(static: Path, *, with_charts: bool) -> list[tuple[str, str]]:
    """Return the page's scripts. An import map turns the site's own modules into `data:` addresses."""
    addresses: dict[str, str] = {}
    waiting = [ENTRY]
    while waiting:
        if (name := waiting.pop()) not in addresses:
            code = _read(static / "js" / name)
            waiting += [match[2] for match in _IMPORT.finditer(code)]
            addresses[name] = data_url(_IMPORT.sub(r'\1 "\2"', code).encode(), "text/javascript")
    scripts = [("importmap", json.dumps({"imports": addresses})), ("module", f'import "{ENTRY}";')]
    if with_charts:
        licence, library = (
            _read(static / "vendor" / name) for name in ("chart.LICENSE.md", "chart.umd.min.js")
        )
        scripts.insert(0, ("text/javascript", f"/* Chart.js\n\n{licence}*/\n{library}"))
    return scripts


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _contents(headings: list[Heading]) -> str:
    items = "".join(
        f'<li class="level{each.level}"><a href="#{escape(each.anchor)}">{escape(each.text)}</a></li>'
        for each in headings
        if each.level < 4
    )
    return f'<nav class="contents" aria-label="Contents"><ul>{items}</ul></nav>' if len(headings) > 1 else ""


def _figure(report: ExportedReport, block: Block, selectors: list[Selector]) -> str:
    name = escape(block.id)
    if (table := block.table) is None:
        return f'<p class="notice error" id="block-{name}">{escape(block.failure)}</p>'
    words = {
        "<strong>{}</strong>": table.title,
        '<span class="tally">{}</span>': caption.tally(table),
        '<span class="quiet">{}</span>': caption.caption(table),
    }
    heading = "".join(tag.format(escape(text)) for tag, text in words.items() if text)
    findings = "".join(f"<li>{escape(finding)}</li>" for finding in caption.findings(table))
    names = [each.name for each in selectors if block.id in each.blocks]
    parts = [
        f"<figcaption>{heading}{_narrowing(table, names) if names else ''}</figcaption>",
        f'<ul class="findings">{findings}</ul>' if findings else "",
        *(f'<p class="notice warning">{escape(warning)}</p>' for warning in table.warnings),
        _chart(report, table) if table.chart else _table(table),
    ]
    return f'<figure class="block" id="block-{name}" data-block="{name}">{"".join(parts)}</figure>\n'


def _narrowing(table: Table, selectors: list[str]) -> str:
    """Write the line that the script fills in, and for it the cells that each value of a selector has."""
    is_in_a_table = not table.chart or table.shown_cells.height <= MOST_CELLS_UNDER_A_CHART
    cells = table.shown_cells if is_in_a_table else table.shown_cells.clear()
    ids: dict[str, dict[str, list[int]]] = {}
    for name in table.layout.placed:
        if (label := table.axes[name].label) in selectors:
            values, ids[label] = displayed_values(table, name), {}
            for index, group in (
                cells.group_by(value_index(table, name), maintain_order=True).agg("id").iter_rows()
            ):
                if index is not None:
                    ids[label].setdefault(values[index], []).extend(group)
    remark = "Tallies, verdicts and summaries are those of all the rows." if of_all_rows(table) else ""
    return (
        f'<span class="narrowing" data-remark="{remark}" hidden></span>'
        f'<script type="application/json">{_script_json(ids)}</script>'
    )


def _script_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _table(table: Table) -> str:
    html = HtmlTable(table)
    panels = html.panels()
    key = "".join(
        f'<span><span class="sample {name}"></span> {meaning}</span>' for name, meaning in html.key.items()
    )
    return f'<div class="panels">{panels}</div>' + (f'<p class="key">{key}</p>' if key else "")


def _chart(report: ExportedReport, table: Table) -> str:
    """Write a chart as a still picture, which shows until a script draws the live one."""
    panels = report.charts[table.id]
    live = f'<div class="charts{" several" * (len(panels) > 1)}">{"".join(map(_live_panel, panels))}</div>'
    html = picture_html(report, table.id, "svg", 'class="still"') + live
    if table.shown_cells.height > MOST_CELLS_UNDER_A_CHART:
        return html
    return f'{html}<details class="numbers"><summary>As a table</summary>{_table(table)}</details>'


def _live_panel(chart: Chart) -> str:
    title = f'<p class="panel-title">{escape(chart["title"])}</p>' if chart["title"] else ""
    canvas = f'<canvas role="img" aria-label="{escape(picture_text([chart]))}"></canvas>'
    return (
        f'<div class="chart">{title}<div class="canvas">{canvas}</div>'
        f'<script type="application/json">{_script_json(chart)}</script></div>'
    )


def _discussion(threads: list[Thread]) -> str:
    html = "".join(map(_thread, threads))
    return f'<aside id="discussion" aria-label="Discussion"><h2>Discussion</h2>{html}</aside>' if html else ""


def _thread(thread: Thread) -> str:
    badges = "".join(f' <span class="badge">{escape(badge)}</span>' for badge in thread.badges)
    about = escape(thread.values or thread.block or "")
    if thread.block:
        block, cell = escape(thread.block), "" if thread.cell is None else f' data-cell="{thread.cell}"'
        about = f'<a href="#block-{block}" data-block="{block}"{cell}>{about}</a>'
    return (
        f'<details class="thread" open><summary>{escape(thread.subject)}{badges}</summary>'
        f"{f'<p>{about}</p>' if about else ''}{''.join(map(_comment, thread.comments))}</details>"
    )


def _comment(comment: Comment) -> str:
    who = f'<strong>{escape(comment.author)}</strong> <span class="quiet">{escape(comment.when)}</span>'
    return f'<div class="comment indent{comment.indent}"><p>{who}</p>{comment_html(comment.body)}</div>'
