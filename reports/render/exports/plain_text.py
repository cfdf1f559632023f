"""A report as plain text, for email and bug reports."""

from textwrap import fill, indent

from markdown_it.tree import SyntaxTreeNode as Node

from reports.render.exports.exported_report import Block, ExportedReport
from reports.render.exports.prose_writer import ProseWriter
from reports.render.exports.text_charts import chart_lines
from reports.render.table.text import GAP, heading_lines, padded, table_text, width_of
from results.formats.output import terminal_text

WIDTH = 78


def report_text(report: ExportedReport) -> str:
    return TextWriter(report).document()


class TextWriter(ProseWriter):
    def text(self, text: str) -> str:
        return terminal_text(text)

    def span(self, node: Node) -> str:
        match node.type:
            case "softbreak":
                return " "
            case "hardbreak":
                return "\n"
            case "code_inline":
                return self.text(node.content)
            case "s":
                return f"~~{self.inline(node)}~~"
            case "image":
                source = str(node.attrs["src"])
                names = [node.content, "" if source.startswith("data:") else source]
                return self.text(f"[image: {', '.join(filter(None, names))}]")
            case "link":
                words, address = self.inline(node), self.text(str(node.attrs["href"]))
                return (
                    words
                    if address == words or address.startswith(("#", "data:"))
                    else f"{words} <{address}>"
                )
        return self.inline(node)

    def footnote_mark(self, number: int) -> str:
        return f"[{number}]"

    def heading(self, level: int, written: str) -> str:
        return f"{written}\n{('=' if level == 1 else '-') * min(width_of(written), WIDTH)}"

    def paragraph(self, written: str) -> str:
        lines = written.split("\n")
        return "\n".join(fill(line, WIDTH, break_long_words=False, break_on_hyphens=False) for line in lines)

    def code(self, text: str, language: str) -> str:
        return indent(printable_code(text), "    ")

    def typed_table(self, rows: list[list[str]], sides: list[str]) -> str:
        widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
        return "\n".join(
            GAP.join(
                padded(text, widths[i], right=sides[i] == "right") for i, text in enumerate(row)
            ).rstrip()
            for row in [rows[0], ["-" * width for width in widths], *rows[1:]]
        )

    def figure(self, block: Block) -> str:
        if block.table is None:
            return self.paragraph(self.text(block.failure))
        if not block.table.chart:
            return table_text(block.table)
        parts = [heading_lines(block.table), *map(chart_lines, self.report.charts[block.id])]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)


def printable_code(text: str) -> str:
    return "\n".join(terminal_text(line.expandtabs()) for line in text.split("\n"))
