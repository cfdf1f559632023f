"""Bounds on what a report's text grows into: a few bytes can stand for a great deal."""

from typing import Any

from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from reports.analysis.language.markup import report_markdown
from results.formats.limits import limits, size_in_words
from results.formats.problems import Problem, TooLargeError

BYTES_PER_TOKEN = 2  # a Markdown table of short numbers has a token for about every three
GROWTH = 4  # times the limit on the text


def check_length(size: int) -> None:
    if size > (most := limits().report_bytes):
        raise TooLargeError(f"the report is over the limit of {size_in_words(most)}")


def bounded_tokens(body: str) -> list[Token]:
    parser = report_markdown()
    parser.core.ruler.before("block", "bounded", _bound)
    tokens = parser.parse(body)
    # `[a]` repeats the whole of the address that `a` is defined as.
    attributes = (
        value for token in tokens for child in token.children or [] for value in child.attrs.values()
    )
    if sum(len(str(value)) for value in attributes) > _most_written_out():
        raise TooLargeError(
            f"written out, the report's links are over the limit of {size_in_words(_most_written_out())}"
        )
    return tokens


class BlockAllowance:
    """Counts blocks' text as it is written out: params and `use` repeat it as YAML aliases would."""

    def __init__(self) -> None:
        self._left = _most_written_out()

    def spend(self, value: Any, line: int) -> None:
        self._left -= len(value) + 4 if isinstance(value, str) else 4
        if self._left < 0:
            most = size_in_words(_most_written_out())
            message = f"with params and `use` written out, the blocks are over the limit of {most}"
            raise TooLargeError(Problem(message, line))
        if isinstance(value, dict | list):
            for item in [*value, *value.values()] if isinstance(value, dict) else value:
                self.spend(item, line)


class _BoundedTokens(list[Token]):
    def __init__(self) -> None:
        self._most = limits().report_bytes // BYTES_PER_TOKEN

    def append(self, token: Token) -> None:
        if len(self) >= self._most:
            raise TooLargeError(
                f"the report's Markdown is over the limit of {self._most:,} parts; "
                "upload a long table, and show it with a `table` block"
            )
        super().append(token)


def _bound(state: StateCore) -> None:
    state.tokens = _BoundedTokens()


def _most_written_out() -> int:
    return GROWTH * limits().report_bytes
