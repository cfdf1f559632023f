"""Keeps passwords out of facts, which a report may show."""

import re
from collections.abc import Mapping

from results.formats.passwords import masked
from results.formats.text import storable

LONGEST_NAME, LONGEST_TEXT = 200, 5000
MASK = "***"

_SECRET = (
    r"(?:passw(?:or)?d|pass(?:phrase)?|pwd|secret|token|credentials?|auth(?:orization)?|cookie"
    r"|(?:api|access|secret|private|license|encryption|master|account)[_. -]?key)"
)
_NAME = re.compile(rf"(?i)(?<!by){_SECRET}(?:[_. -]?(?:\d+|hash|value|string|id))?$")
_SWITCH = re.compile(r"(?i)on|off|true|false|yes|no|")
# As in a command or a connection string: `--token abc`, `password='a b'`, `Authorization: Bearer abc`.
_IN_TEXT = re.compile(
    rf"""(?i)((?:(?<![^\s"'])--?[\w.-]{{0,60}}?{_SECRET} +(?!-)|{_SECRET}["']? ?[=:] ?)(?:bearer |basic )?)"""
    r"""(?:"[^"]*"|'[^']*'|[^\s"']+)"""
)


def without_secrets(facts: Mapping[str, str]) -> dict[str, str]:
    """Return the facts as they may be stored and shown."""
    return {
        masked(storable(name[:LONGEST_NAME])): _text(name, storable(text[:LONGEST_TEXT]))
        for name, text in facts.items()
    }


def _text(name: str, text: str) -> str:
    if _NAME.search(name[-LONGEST_NAME:]) and not _SWITCH.fullmatch(text):
        return MASK
    return masked(_IN_TEXT.sub(rf"\1{MASK}", text))
