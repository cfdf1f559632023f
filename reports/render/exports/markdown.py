"""A report as Markdown in which users' text stays text: for CommonMark, GitHub, kramdown and Liquid."""

import io
import re
from html import escape
from urllib.parse import quote

from markdown_it.tree import SyntaxTreeNode as Node

from reports.analysis.language.markup import fenced
from reports.analysis.table import Table
from reports.render.exports.archive import Archive
from reports.render.exports.embedding import data_url, picture_text
from reports.render.exports.exported_report import Block, ExportedReport
from reports.render.exports.plain_text import printable_code
from reports.render.exports.prose_writer import ProseWriter
from reports.render.exports.text_charts import chart_lines
from reports.render.prose.attached import attachment_at
from reports.render.prose.media_types import media_type
from reports.render.table import caption
from reports.render.table.sheets import Sheet, Sheets
from results.formats.output import terminal_text

INDEX = "index.md"
# As entities, because a backslash does not hide these from every dialect.
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "{": "&#123;", "$": "&#36;", "~": "&#126;"}
_SPECIAL = re.compile(r"[&<>{$~\\`*\[\]|]|(?<![^\W_])_|_(?![^\W_])|[!#]$")
_BLOCK_START = re.compile(r"^(?: |[#=:]|[-+](?![\w.])|\d+[.)](?!\S))", re.MULTILINE)
_LIQUID = re.compile(r"\{[{%]")
_ALIGNMENTS = {"left": ":--", "right": "--:", "center": ":-:", "": "---"}


def lone_markdown(report: ExportedReport) -> str:
    return _MarkdownWriter(report).document()


def markdown_zip(report: ExportedReport) -> bytes:
    with Archive(buffer := io.BytesIO(), INDEX) as archive:
        archive.put(INDEX, _FolderWriter(report, archive).document().encode())
    return buffer.getvalue()


def markdown_text(text: str) -> str:
    return _SPECIAL.sub(lambda match: _ENTITIES.get(match[0], f"\\{match[0]}"), terminal_text(text))


class _MarkdownWriter(ProseWriter):
    """Writes Markdown that needs no other file: charts are ASCII bars, and images are inside it."""

    def text(self, text: str) -> str:
        return markdown_text(text)

    def span(self, node: Node) -> str:
        match node.type:
            case "softbreak":
                return "\n"
            case "hardbreak":
                return "<br>"
            case "code_inline":
                # Between backticks nothing can be escaped, from Liquid or from a table's bars.
                is_plain = not re.search(r"[`|{]|^ | $", node.content)
                return (
                    f"`{terminal_text(node.content)}`"
                    if is_plain
                    else f"<code>{self.text(node.content)}</code>"
                )
            case "link":
                return self._link(self.inline(node), str(node.attrs["href"]), is_image=False)
            case "image":
                return self._link(self.text(node.content), str(node.attrs["src"]), is_image=True)
        return f"{node.markup}{self.inline(node)}{node.markup}"

    def footnote_mark(self, number: int) -> str:
        # To CommonMark, `[^1]: word` would define a link.
        return f"<sup>{self.text(f'[{number}]')}</sup>"

    def heading(self, level: int, written: str) -> str:
        return f"{'#' * level} {' '.join(written.splitlines())}"

    def paragraph(self, written: str) -> str:
        return _BLOCK_START.sub(lambda match: f"{match[0][:-1]}&#{ord(match[0][-1])};", written)

    def code(self, text: str, language: str) -> str:
        text = printable_code(text)
        if _LIQUID.search(text):
            return f"<pre><code>{escape(text).replace('{', '&#123;')}</code></pre>"
        return fenced(language if re.fullmatch(r"[a-zA-Z0-9+-]+", language) else "", f"{text}\n")

    def typed_table(self, rows: list[list[str]], sides: list[str]) -> str:
        lines = [rows[0], [_ALIGNMENTS[side] for side in sides], *rows[1:]]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def figure(self, block: Block) -> str:
        if (table := block.table) is None:
            return self._sentence(block.failure)
        parts = [
            self._bold(table.title),
            self._sentence(". ".join(filter(None, [caption.tally(table), caption.caption(table)]))),
            "\n".join(f"- {self._sentence(finding)}" for finding in caption.findings(table)),
            *(self._sentence(f"Warning: {warning}") for warning in table.warnings),
            *([self.chart(table)] if table.chart else self._panels(Sheets(table))),
        ]
        return "\n\n".join(filter(None, parts))

    def chart(self, table: Table) -> str:
        panels = map(chart_lines, self.report.charts[table.id])
        return self.code("\n\n".join("\n".join(lines) for lines in panels), "text")

    def attachment_address(self, name: str, data: bytes, *, is_image: bool) -> str | None:
        return data_url(data) if is_image and media_type(data).startswith("image/") else None

    def _link(self, words: str, address: str, *, is_image: bool) -> str:
        if (name := attachment_at(address)) and (data := self.report.attachment(name)):
            if (found := self.attachment_address(name, data, is_image=is_image)) is None:
                return f"{words} ({self.text(name)}, not included)"
            return f"{'!' * is_image}[{words}]({found})"
        if name and is_image:
            return self.text(f"[{name} is not attached]")
        # As on the page, an image from another host is only a link.
        shown = "!" if is_image and address.startswith("data:") else ""
        target = quote(address, safe="%/:?#=&@+,;!~*").replace("&", "&amp;")
        return f"{shown}[{words or self.text('' if shown else address)}]({target})"

    def _panels(self, sheets: Sheets) -> list[str]:
        parts = [part for sheet in sheets.panels for part in (self._bold(sheet.title), self._grid(sheet))]
        return [*parts, self._sentence(sheets.key_text())]

    def _grid(self, sheet: Sheet) -> str:
        rows = [[*map(self.text, [*sheet.corner, *map(", ".join, sheet.columns)])]]
        for row in sheet.rows:
            texts = [*row.labels, *(entry.marked for entry in row.entries)]
            rows.append([*map(self._bold if row.is_summary else self.text, texts)])
        return self.typed_table(rows, ["left"] * len(sheet.corner) + ["right"] * len(sheet.columns))

    def _sentence(self, text: str) -> str:
        return self.paragraph(self.text(text))

    def _bold(self, text: str) -> str:
        return f"**{self.text(text.strip())}**" if text.strip() else ""


class _FolderWriter(_MarkdownWriter):
    def __init__(self, report: ExportedReport, archive: Archive) -> None:
        super().__init__(report)
        self._archive = archive
        self._paths: dict[str, str] = {}

    def chart(self, table: Table) -> str:
        from reports.render.exports.pictures import picture

        # Jekyll leaves out a file whose name begins with `_`, as a block's id may.
        path = self._archive.add(f"charts/chart-{table.id}.svg", picture(self.report, table.id, "svg"))
        return f"![{self.text(picture_text(self.report.charts[table.id]))}]({quote(path)})"

    def attachment_address(self, name: str, data: bytes, *, is_image: bool) -> str | None:
        if name not in self._paths:
            self._paths[name] = self._archive.add(f"files/{name}", data)
        return quote(self._paths[name])
