"""What the Markdown and plain text exports share: a walk over the prose, writing only what the page shows."""

from abc import ABC, abstractmethod
from textwrap import indent

from markdown_it.tree import SyntaxTreeNode as Node

from reports.analysis.language import footnotes
from reports.analysis.language.markup import REFERENCE
from reports.render.exports.exported_report import Block, ExportedReport
from reports.render.prose.attached import diff_lines, diffed_names


class ProseWriter(ABC):
    def __init__(self, report: ExportedReport) -> None:
        self.report = report

    @abstractmethod
    def text(self, text: str) -> str:
        """Make users' text harmless."""

    @abstractmethod
    def span(self, node: Node) -> str:
        """Write emphasis, code, a link, an image or a line break."""

    @abstractmethod
    def footnote_mark(self, number: int) -> str: ...

    @abstractmethod
    def heading(self, level: int, written: str) -> str: ...

    @abstractmethod
    def paragraph(self, written: str) -> str: ...

    @abstractmethod
    def code(self, text: str, language: str) -> str: ...

    @abstractmethod
    def typed_table(self, rows: list[list[str]], sides: list[str]) -> str: ...

    @abstractmethod
    def figure(self, block: Block) -> str: ...

    def document(self) -> str:
        parts = [
            self.heading(1, self.text(self.report.title)),
            *(self.paragraph(self.text(notice)) for notice in (self.report.byline, *self.report.notices)),
            self._children(Node(self.report.tokens())),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def inline(self, node: Node) -> str:
        return "".join(map(self._piece, node.children))

    def _piece(self, node: Node) -> str:
        if node.type in ("text", "text_special"):
            return self.text(node.content)
        if node.type == REFERENCE:
            return self.text(self._reference(node.content))
        if node.type == footnotes.MARK:
            return self.footnote_mark(node.meta["number"])
        return self.inline(node) if node.type == "inline" else self.span(node)

    def _reference(self, written: str) -> str:
        resolved = self.report.references.get(written)
        if resolved is None or resolved.text is None:
            why = f": {resolved.error}" if resolved and self.report.explains_errors else ""
            return f"[number not available{why}]"
        return f"{resolved.text} ({resolved.caveat})" if resolved.caveat else resolved.text

    def _children(self, node: Node) -> str:
        return "\n\n".join(filter(None, map(self._block, node.children)))

    def _block(self, node: Node) -> str:
        match node.type:
            case "heading":
                return self.heading(int(node.tag[1]), self.inline(node))
            case "html_block":
                block = self.report.displayed.get(int(node.content))
                return self.figure(block) if block else ""
            case "fence" | "code_block":
                return self._code(node)
            case "blockquote":
                return indent(self._children(node), "> ", lambda _: True)
            case "bullet_list" | "ordered_list":
                return self._list(node)
            case "table":
                rows = [row.children for section in node.children for row in section.children]
                sides = [str(cell.attrs.get("style", "")).removeprefix("text-align:") for cell in rows[0]]
                return self.typed_table([[*map(self.inline, row)] for row in rows], sides)
            case "hr":
                return "* * *"
        return self.paragraph(self.inline(node))

    def _code(self, node: Node) -> str:
        if not (names := node.token and diffed_names(node.token)):
            return self.code(node.content.removesuffix("\n"), "".join(node.info.split()[:1]))
        both = " and ".join(names)
        if (lines := diff_lines(self.report.diffed_text, *names)) is None:
            return self.paragraph(self.text(f"[{both} must both be attached, as text of moderate length]"))
        return self.code("\n".join(lines or [f"{both} are the same"]), "diff")

    def _list(self, node: Node) -> str:
        items = []
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            marker = f"{number}{item.markup} " if node.type == "ordered_list" else f"{item.markup} "
            items.append(marker + indent(self._children(item), " " * len(marker))[len(marker) :])
        return ("\n\n" if any("\n\n" in item for item in items) else "\n").join(items)
