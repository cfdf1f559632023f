"""Attachments in prose: `![](plot.png)`, `[config](my.cnf)`, and a fence that opens with `diff OLD NEW`."""

import posixpath
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import unified_diff
from html import escape
from urllib.parse import unquote, urlsplit

from markdown_it.token import Token

from reports.analysis.language.markup import report_markdown, split_front_matter
from reports.render.prose.masking import masked_text

LONGEST_DIFFED = 5000  # lines; difflib is quadratic
_LINE_CLASSES = {"+": "added", "-": "removed", "@": "place"}


@dataclass(frozen=True)
class Mentions:
    linked: list[str]  # readers are given these files
    diffed: list[str]  # of these they see only the lines that differ

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.linked, *self.diffed]))


@dataclass(frozen=True)
class Attached:
    """A pass for `prose.article`. Each function gives None for a name that is not attached."""

    url: Callable[[str], str | None]
    text: Callable[[str], str | None]

    def __call__(self, tokens: list[Token]) -> None:
        for token, name in linked_names(tokens):
            url = self.url(name)
            if token.type == "link_open":
                token.attrSet("href", url or str(token.attrGet("href")))
            else:
                token.type, token.content = (
                    "html_inline",
                    _image(url, token.content) if url else _missing(name),
                )
        for token, names in _diffs(tokens):
            token.type, token.content = "html_block", self._diff(*names)

    def _diff(self, old: str, new: str) -> str:
        if (lines := diff_lines(self.text, old, new)) is None:
            return (
                f"<p>{_missing(f'{old} and {new}', 'must both be attached, as text of moderate length')}</p>"
            )
        return diff_html(lines or [f"{old} and {new} are the same"])


def mentions(source: str) -> Mentions:
    tokens = report_markdown().parse(split_front_matter(source)[1])
    return Mentions(
        [name for _, name in linked_names(tokens)], [name for _, pair in _diffs(tokens) for name in pair]
    )


def attachment_name(path: str) -> str | None:
    """Return the name that a relative path stands for; None for one that leaves the report's folder."""
    name = posixpath.normpath(path)
    return (
        None
        if name == "." or name.startswith("/") or ".." in name.split("/") or not name.isprintable()
        else name
    )


def diffed_names(token: Token) -> tuple[str, str] | None:
    try:
        words = shlex.split(token.info) if token.type == "fence" and not token.content.strip() else []
    except ValueError:
        return None
    names = [name for word in words[1:] if (name := attachment_name(word))]
    return (names[0], names[1]) if words[:1] == ["diff"] and len(names) == 2 else None


def diff_lines(text: Callable[[str], str | None], old: str, new: str) -> list[str] | None:
    """Return the lines that differ and no others, with their passwords masked for everyone."""
    sides = [content.encode() for name in (old, new) if (content := text(name)) is not None]
    if len(sides) < 2 or max(len(side.splitlines()) for side in sides) > LONGEST_DIFFED:
        return None
    # A line is compared with its password, so that a changed one shows as a change.
    before, after = (
        [
            f"{shown.decode()}\n{line.decode()}"
            for shown, line in zip(masked_text(side).splitlines(), side.splitlines(), strict=True)
        ]
        for side in sides
    )
    return [line.partition("\n")[0] for line in unified_diff(before, after, old, new, n=0, lineterm="")]


def diff_html(lines: list[str]) -> str:
    rows = "".join(
        f'<span class="{_LINE_CLASSES.get(line[:1], "same")}">{escape(line)}\n</span>' for line in lines
    )
    return f'<pre class="diff" tabindex="0">{rows}</pre>\n'


def linked_names(tokens: list[Token]) -> Iterator[tuple[Token, str]]:
    for token in (child for parent in tokens for child in parent.children or []):
        attribute = {"image": "src", "link_open": "href"}.get(token.type)
        if attribute and (name := attachment_at(str(token.attrGet(attribute)))):
            yield token, name


def _diffs(tokens: list[Token]) -> Iterator[tuple[Token, tuple[str, str]]]:
    return ((token, names) for token in tokens if (names := diffed_names(token)))


def _image(url: str, text: str) -> str:
    return f'<img class="attached" src="{escape(url)}" alt="{escape(text)}">'


def _missing(name: str, what: str = "is not attached") -> str:
    return f'<mark class="broken">{escape(name)} {what}</mark>'


def attachment_at(address: str) -> str | None:
    """Return the name of the attachment that a link's or an image's address stands for."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return None
    return None if parts.scheme or parts.netloc else attachment_name(unquote(parts.path))
