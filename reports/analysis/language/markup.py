"""The Markdown dialect of reports: CommonMark, tables, front matter, footnotes, and `{{ ... }}` in prose."""

import re
from importlib import import_module

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from reports.analysis.language.footnotes import add_footnotes
from reports.analysis.language.spec import BLOCK_KINDS

REFERENCE = "reference"
LONGEST_REFERENCE = 2000  # characters
_FRONT_MATTER = re.compile(r"\A---[ \t\r]*\n(.*?)^(?:---|\.\.\.)[ \t\r]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)

# Short rows under a wide header are filled up with cells. At the library's own limit, 2 KB take a second.
vars(import_module("markdown_it.rules_block.table"))["MAX_AUTOCOMPLETED_CELLS"] = 1000


def markdown() -> MarkdownIt:
    """Return a parser of CommonMark with tables, in which raw HTML stays text."""
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.block.ruler.at("table", _table_rule, {"alt": ["paragraph", "reference"]})
    return parser


def report_markdown() -> MarkdownIt:
    parser = markdown()
    parser.inline.ruler.before("emphasis", REFERENCE, _reference_rule)
    add_footnotes(parser)
    return parser


def split_front_matter(source: str) -> tuple[str, str]:
    """Return the YAML, and the text with blank lines in its stead so that line numbers hold."""
    if match := _FRONT_MATTER.match(source):
        return match[1], "\n" * match[0].count("\n") + source[match.end() :]
    return "", source


def fenced(info: str, text: str) -> str:
    """Write lines as a fenced block, whatever backticks they hold."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{info}\n{text}{fence}"


def block_kind(token: Token) -> str | None:
    words = token.info.lower().split() if token.type == "fence" else []
    return words[0] if words and words[0] in BLOCK_KINDS else None


def _table_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a table, until there are more cells than characters. Then tables are left as text."""
    return len(state.tokens) <= 3 * len(state.src) and table(state, start, end, silent)


def _reference_rule(state: StateInline, silent: bool) -> bool:
    text, start = state.src, state.pos
    if not text.startswith("{{", start):
        return False
    end = text.find("}}", start + 3, min(start + LONGEST_REFERENCE + 4, state.posMax))
    if end < 0 or "\n" in text[start:end]:
        return False
    if not silent:
        # Counted on from the reference before, or a long paragraph of them would take quadratic time.
        earlier = (each.meta for each in reversed(state.tokens) if each.type == REFERENCE)
        last = next(earlier, {"start": 0, "lines_down": 0})
        token = state.push(REFERENCE, "", 0)
        token.content = text[start + 2 : end].strip()
        token.meta = {
            "start": start,
            "lines_down": last["lines_down"] + text.count("\n", last["start"], start),
        }
    state.pos = end + 2
    return True
