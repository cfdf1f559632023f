"""Markdown to HTML, for reports and comments. Users' HTML stays text, and nothing loads from elsewhere."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from reports.analysis.language import footnotes
from reports.analysis.language.markup import (
    REFERENCE,
    block_kind,
    markdown,
    report_markdown,
    split_front_matter,
)
from reports.analysis.language.titles import heading_is_title, written_author
from reports.render.prose.references import Resolved

Pass = Callable[[list[Token]], None]


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    anchor: str


@dataclass(frozen=True)
class Article:
    html: str
    headings: list[Heading]
    author: str


def comment_html(text: str) -> str:
    return str(_comment_parser().render(text))


def article(
    source: str,
    block_html: Callable[[int], str],
    references: Mapping[str, Resolved],
    *,
    explain_errors: bool,
    passes: Sequence[Pass] = (),
) -> Article:
    """Render a report. `block_html` gives its nth block, and each of `passes` may change the tokens."""
    parser = _report_parser()
    tokens = parser.parse(split_front_matter(source)[1])
    if heading_is_title(source, tokens):
        tokens = tokens[3:]  # it is the page's title
    for index, token in enumerate(token for token in tokens if block_kind(token)):
        token.type, token.content = "html_block", block_html(index)
    for change in passes:
        change(tokens)
    headings = _anchored_headings(tokens, references)
    env = {"references": references, "explain_errors": explain_errors}
    return Article(parser.renderer.render(tokens, parser.options, env), headings, written_author(source))


def _anchored_headings(tokens: list[Token], references: Mapping[str, Resolved]) -> list[Heading]:
    headings, used = [], dict[str, int]()
    for token, inline in pairwise(tokens):
        if token.type != "heading_open":
            continue
        text = "".join(
            (resolved.text or "" if (resolved := references.get(piece.content)) else "")
            if piece.type == REFERENCE
            else piece.content
            for piece in inline.children or []
        )
        slug = re.sub(r"\W+", "-", text.lower()).strip("-")
        used[slug] = used.get(slug, 0) + 1
        anchor = f"section-{slug}" + (f"--{used[slug]}" if used[slug] > 1 else "")
        token.attrSet("id", anchor)
        headings.append(Heading(int(token.tag[1]), text, anchor))
    return headings


@cache
def _comment_parser() -> MarkdownIt:
    parser = _with_safe_rules(markdown())
    parser.options["breaks"] = True
    return parser


@cache
def _report_parser() -> MarkdownIt:
    parser = _with_safe_rules(report_markdown())
    parser.add_render_rule(REFERENCE, _reference)
    parser.add_render_rule(footnotes.MARK, _footnote_mark)
    parser.add_render_rule(footnotes.WAY_BACK, _way_back)
    return parser


def _with_safe_rules(parser: MarkdownIt) -> MarkdownIt:
    parser.add_render_rule("image", _image)
    parser.add_render_rule("link_open", _link)
    parser.add_render_rule("table_open", lambda *_: '<div class="frame" tabindex="0"><table class="typed">')
    parser.add_render_rule("table_close", lambda *_: "</table></div>\n")
    parser.add_render_rule("th_open", _aligned)
    parser.add_render_rule("td_open", _aligned)
    return parser


def _aligned(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """Write a cell's alignment as a class, because the content security policy allows no inline style."""
    side = str(tokens[index].attrGet("style") or "").removeprefix("text-align:")
    return f'<{tokens[index].tag} class="{side}">' if side else f"<{tokens[index].tag}>"


def _link(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    tokens[index].attrSet("rel", "nofollow noreferrer")
    return str(renderer.renderToken(tokens, index, options, env))


def _image(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    source, text = escape(str(tokens[index].attrGet("src"))), escape(tokens[index].content)
    if source.startswith("data:"):
        return f'<img src="{source}" alt="{text}">'
    return f'<a href="{source}" rel="nofollow noreferrer">{text or source}</a>'


def _footnote_mark(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    number = tokens[index].meta["number"]
    anchor = f' id="cites-{number}"' if tokens[index].meta["is_first"] else ""
    return f'<sup><a href="#footnote-{number}"{anchor} role="doc-noteref">[{number}]</a></sup>'


def _way_back(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    number = tokens[index].meta["number"]
    return f'&nbsp;<a href="#cites-{number}" role="doc-backlink" aria-label="Back to the text">↩\ufe0e</a>'


def _reference(_: Any, tokens: Sequence[Token], index: int, __: Any, env: Any) -> str:
    written = tokens[index].content
    resolved: Resolved | None = env["references"].get(written)
    if resolved is None:
        return "…"
    if resolved.text is None:
        why = f"{{{{ {written} }}}}: {resolved.error}" if env["explain_errors"] else "number not available"
        return f'<mark class="broken">{escape(why)}</mark>'
    text = escape(resolved.text)
    if resolved.block is not None:
        block = escape(resolved.block)
        target = f'href="#block-{block}" data-block="{block}" data-cell="{resolved.cell}"'
        text = f'<a class="number" {target}>{text}</a>'
    return f'{text} <small class="caveat">({escape(resolved.caveat)})</small>' if resolved.caveat else text
