"""A report's paragraphs, and finding one again by its words after the text has been edited."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from markdown_it.token import Token

from reports.analysis.language.markup import REFERENCE, report_markdown, split_front_matter

LEAST_LIKENESS = 0.6
MOST_WORDS_COMPARED = 300  # difflib is quadratic
ANY_NUMBER = "…"
_WORD = re.compile(r"[a-z0-9]+|\w")  # letter by letter in scripts that may have no spaces


@dataclass(frozen=True)
class Paragraph:
    number: int  # like a cell's id, it means something only in one revision
    text: str  # as displayed
    wording: str  # the same without the quoted numbers, which move with the data
    source: str  # never to be shown: a reference may name what the report hides
    section: str

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(f"{self.section}\n{self.source}".encode()).hexdigest()[:16]

    @cached_property
    def words(self) -> list[str]:
        return _words(self.wording)


def number_paragraphs(tokens: list[Token]) -> None:
    """Give each paragraph's element its number, as a pass for `prose.article`."""
    for number, (element, _, _) in enumerate(_as_written(tokens)):
        element.attrSet("data-paragraph", str(number))


def paragraphs(source: str, numbers: Mapping[str, str]) -> list[Paragraph]:
    """Return the report's paragraphs. `numbers` has the displayed text of each `{{ reference }}`."""
    tokens = report_markdown().parse(split_front_matter(source)[1])
    return [
        Paragraph(number, _text(inline, numbers), _text(inline, {}), _squeezed(inline.content), section)
        for number, (_, inline, section) in enumerate(_as_written(tokens))
    ]


def quoting(quote: str, among: list[Paragraph]) -> list[Paragraph]:
    """Return the paragraphs that read just so; failing that, those that hold the words."""
    quote = _squeezed(quote)
    whole = [each for each in among if quote in (each.text, each.wording)]
    return whole or [each for each in among if quote in each.text or quote in each.wording]


def description(paragraph: Paragraph, among: list[Paragraph]) -> dict[str, Any]:
    """Return what `find_again` needs. Look-alikes are noted, so that none is later taken for it."""
    alike = {each.fingerprint for each in among if _likeness(paragraph.words, each.words)}
    return {
        "paragraph": paragraph.wording,
        "section": paragraph.section,
        "fingerprint": paragraph.fingerprint,
        "others": sorted(alike - {paragraph.fingerprint}),
    }


def find_again(described: Mapping[str, Any], among: list[Paragraph]) -> Paragraph | None:
    if unchanged := [each for each in among if each.fingerprint == described["fingerprint"]]:
        return unchanged[0]
    words = _words(described["paragraph"])
    alike = [
        (likeness, each.section == described["section"], -each.number)
        for each in among
        if each.fingerprint not in described["others"] and (likeness := _likeness(words, each.words))
    ]
    return among[-max(alike)[2]] if alike else None


def _as_written(tokens: list[Token]) -> list[tuple[Token, Token, str]]:
    """Return the paragraphs by their lines, so that a footnote counts where it was typed."""
    return sorted(_walk(tokens), key=lambda each: each[1].map or [])


def _walk(tokens: list[Token]) -> Iterator[tuple[Token, Token, str]]:
    """Yield for each paragraph with words the token of its element, its content, and the heading above."""
    section = ""
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            section = _text(tokens[index + 1], {})
        elif token.type == "paragraph_open" and _text(tokens[index + 1], {}):
            # In a tight list a paragraph has no element, so its item stands for it.
            element = tokens[index - 1] if token.hidden else token
            if element.type in ("paragraph_open", "list_item_open"):
                yield element, tokens[index + 1], section


def _text(inline: Token, numbers: Mapping[str, str]) -> str:
    pieces = []
    for piece in inline.children or []:
        if piece.type == REFERENCE:
            pieces.append(numbers.get(piece.content, ANY_NUMBER))
        elif piece.type in ("text", "code_inline"):
            pieces.append(piece.content)
        elif piece.type in ("softbreak", "hardbreak"):
            pieces.append(" ")
    return _squeezed("".join(pieces))


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())[:MOST_WORDS_COMPARED]


def _likeness(one: list[str], other: list[str]) -> float:
    """Measure how alike two paragraphs are: 0 unless one could be a small edit of the other."""
    matcher = SequenceMatcher(None, one, other, autojunk=False)
    if matcher.real_quick_ratio() < LEAST_LIKENESS or matcher.quick_ratio() < LEAST_LIKENESS:
        return 0
    return ratio if (ratio := matcher.ratio()) >= LEAST_LIKENESS else 0
