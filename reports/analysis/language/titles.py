"""A report's title in its text: `title` in the front matter, or else a `#` heading at the start.

Its `author` is there too. No account's name is ever shown for it, so outsiders learn only what was typed.
"""

import json
import re
from typing import Any

import yaml
from markdown_it.token import Token

from reports.analysis.language import yaml_text
from reports.analysis.language.markup import REFERENCE, split_front_matter
from reports.analysis.language.spec import listed
from reports.analysis.language.text_limits import bounded_tokens

_PARAM_OR_MARKUP = re.compile(r"(\{\{.+?\}\})|[\\`*\[\]<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|#$")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")


def first_heading(tokens: list[Token]) -> str:
    if not tokens or tokens[0].tag != "h1":
        return ""
    pieces = tokens[1].children or []
    return "".join(f"{{{{ {p.content} }}}}" if p.type == REFERENCE else p.content for p in pieces)


def heading_is_title(source: str, tokens: list[Token]) -> bool:
    return bool(tokens) and tokens[0].tag == "h1" and not _front_title(source)


def written_title(source: str) -> str:
    """Return the title before params are filled in. Front matter that is not YAML is an `InputError`."""
    return _front_title(source) or first_heading(bounded_tokens(split_front_matter(source)[1]))


def written_author(source: str) -> str:
    return ", ".join(filter(None, listed(_front_value(source, "author"))))


def with_title(source: str, title: str) -> str:
    """Return the text with `title` as its `written_title`, and with nothing else changed."""
    title = " ".join(title.split())
    if title == " ".join(written_title(source).split()):
        return source
    front, body = split_front_matter(source)
    if heading_is_title(source, tokens := bounded_tokens(body)):
        return _with_heading(source, tokens[0].map or [0, 1], title)
    if body == source:
        return f"---\n{_with_key('', title)}---\n\n{source}"
    start = source.index("\n") + 1
    return source[:start] + _with_key(front, title) + source[start + len(front) :]


def _front_title(source: str) -> str:
    return str(_front_value(source, "title") or "")


def _front_value(source: str, key: str) -> Any:
    front = split_front_matter(source)[0]
    return yaml_text.load(front, first_line=2).data.get(key) if key in front else None


def _with_heading(source: str, span: list[int], title: str) -> str:
    lines = _LINE.findall(source)
    old = "".join(lines[span[0] : span[1]])
    escaped = _PARAM_OR_MARKUP.sub(lambda match: match[1] or f"\\{match[0]}", title)
    return "".join([*lines[: span[0]], f"# {escaped}", old[len(old.rstrip("\r\n")) :], *lines[span[1] :]])


def _with_key(front: str, title: str) -> str:
    """Set `title` in the front matter, in quotes where other readers of YAML would need them."""
    value = yaml.safe_dump([title], allow_unicode=True, width=10**9).removeprefix("- ").rstrip("\n")
    if typed := yaml_text.typed_title(front):
        return f"{front[: typed.start]} {value}{front[typed.stop :]}"
    root: Any = yaml.compose(front, Loader=yaml.BaseLoader)
    if root is None:
        return f"title: {value}\n{front}"
    quoted = json.dumps(title, ensure_ascii=False)
    for key, old in root.value:
        if key.value == "title":
            start = old.start_mark.index
            end = start + len(front[start : old.end_mark.index].rstrip())
            return f"{front[:start]}{' ' * (start == end)}{quoted}{front[end:]}"
    start = root.start_mark.index + root.flow_style
    added = f"title: {quoted}, " if root.flow_style else f"title: {value}\n{' ' * root.start_mark.column}"
    return front[:start] + added + front[start:]
