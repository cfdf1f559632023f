"""Footnotes: `[^name]` in prose, and `[^name]: text`. They become a numbered list at the end.

The plugin finds definitions. Its own list would show notes that only an unused note cites, and the rest of
an unused one that holds another. A note that no reader can reach must count for nothing: its numbers and
attachments would be shared with it.
"""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

MARK, WAY_BACK = "footnote_ref", "footnote_anchor"
_MARK = re.compile(r"\[\^([^\s\[\]]+)\]")


def add_footnotes(parser: MarkdownIt) -> None:
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.inline.ruler.at(MARK, _mark_rule)  # the plugin's takes quadratic time over `[^[^[^`
    parser.core.ruler.after("inline", "footnote_list", _list_rule)


def _mark_rule(state: StateInline, silent: bool) -> bool:
    match = _MARK.match(state.src, state.pos, state.posMax)
    if not match or f":{match[1]}" not in state.env.get("footnotes", {}).get("refs", ()):
        return False
    if not silent:
        state.push(MARK, "", 0).meta = {"label": match[1]}
    state.pos = match.end()
    return True


def _list_rule(state: StateCore) -> None:
    if not state.env.get("footnotes"):
        return
    body, notes = _without_notes(state.tokens)
    cited, numbers = [body], dict[str, int]()
    for tokens in cited:  # which grows, as a note may cite another
        for mark in _marks(tokens):
            if is_first := (label := mark.meta["label"]) not in numbers:
                numbers[label] = len(cited)
                cited.append(notes[label])
            mark.meta = {"number": numbers[label], "is_first": is_first}
    state.tokens = [*body, *_listed(cited[1:])] if numbers else body


def _without_notes(tokens: list[Token]) -> tuple[list[Token], dict[str, list[Token]]]:
    """Split off the definitions, by label. Of two with one label the first counts, as with links."""
    notes: dict[str, list[Token]] = {}
    within: list[list[Token]] = [[]]
    for token in tokens:
        if token.type == "footnote_reference_open":
            within.append([])
            notes.setdefault(token.meta["label"], within[-1])
        elif token.type == "footnote_reference_close":
            within.pop()
        else:
            within[-1].append(token)
    return within[0], notes


def _marks(tokens: list[Token]) -> Iterator[Token]:
    return (child for token in tokens for child in token.children or [] if child.type == MARK)


def _listed(notes: list[list[Token]]) -> Iterator[Token]:
    yield Token("hr", "hr", 0, block=True)
    yield Token("ordered_list_open", "ol", 1, attrs={"class": "footnotes"}, block=True)
    for number, note in enumerate(notes, start=1):
        if note and note[-1].type == "paragraph_close":
            note[-2].children = [*(note[-2].children or []), Token(WAY_BACK, "", 0, meta={"number": number})]
        yield Token("list_item_open", "li", 1, attrs={"id": f"footnote-{number}"}, markup=".", block=True)
        yield from note
        yield Token("list_item_close", "li", -1, block=True)
    yield Token("ordered_list_close", "ol", -1, block=True)
