"""A direction that a header, a title or a cell states, in words or with an arrow."""

import re

from results.formats.rows import Better

ARROWS: dict[Better, str] = {"higher": " ↑", "lower": " ↓"}

_HIGHER, _LOWER = "higher|high|more|bigger|larger|greater", "lower|low|less|smaller|fewer|shorter"
_STATED = re.compile(
    rf"(?i)(?<![a-z])(?:the )?(?:({_HIGHER}|longer)|{_LOWER})(?:[ _-](?:values?|numbers?|scores?))?"
    r"(?:[ _-]?(?:is|are|the|=|:)){0,2}[ _-]?(?:(worse)|better|best)(?![a-z])"
    r"|(?:([↑⬆▲⇑🔼]|\$?\\uparrow\$?|&uarr;)|[↓⬇▼⇓🔽]|\$?\\downarrow\$?|&darr;)\ufe0f?(?: ?(?:is )?better)?"
)
_LEFT_OVER = re.compile(r"[(\[][ ,;]{0,4}\0[ ,;]{0,4}[)\]]|(?<=[(\[])\0[ ,;]{0,4}|[ ,;:_-]{0,4}\0")
_TRANSFER = re.compile(r"(?i)(?:up|down)(?:load|link|stream)|\b[rt]x\b")  # its arrow is the data's way
_DIRECTION_NAME = re.compile(r"(?i)better|direction|goal|objective|optimi[sz]e|polarity")
_WORDS = re.compile(rf"(?i)({_HIGHER}|max|maximi[sz]e|hib)|{_LOWER}|min|minimi[sz]e|lib")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_LONGEST = 500


def stated_better(text: str) -> Better | None:
    """Return the direction that the text states, unless it states both."""
    are_higher = {bool(each[1] or each[3]) != bool(each[2]) for each in _STATED.finditer(text[:_LONGEST])}
    if len(are_higher) != 1 or (_TRANSFER.search(text[:_LONGEST]) and "better" not in text):
        return None
    return "higher" if True in are_higher else "lower"


def without_direction(header: str) -> str:
    """Return `time (ms)` for `time (ms, lower is better)`."""
    if not stated_better(header):
        return header
    return " ".join(_LEFT_OVER.sub("", _STATED.sub("\0", header)).split()) or header


def direction_in_cell(header: str, cell: str) -> Better | None:
    """Read `↑`, `lower` under `better`, or `true` under `higher_is_better`."""
    if _STATED.fullmatch(cell):
        return stated_better(cell)
    flag = next(filter(_STATED.fullmatch, header.split(".")), None)
    if flag and cell.lower() in _TRUTHS:
        return "higher" if (stated_better(flag) == "higher") == _TRUTHS[cell.lower()] else "lower"
    found = _WORDS.fullmatch(cell) if _DIRECTION_NAME.search(header) else None
    return None if not found else "higher" if found[1] else "lower"
