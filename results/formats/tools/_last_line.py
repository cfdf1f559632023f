"""What may be cut short in a log that has no final line end."""

import re

from results.formats.source import Source

MAY_BE_CUT = "the file has no final line end, so its last number may be cut short; taken as missing"

# More digits may have followed, or the rest of a unit: `4.67m` may be ms.
_OPEN_NUMBER = re.compile(r"(\d[\d.,]{0,40}(?:[eE][-+]?\d{0,3})?)([numµμkKMGT]i?)?$")
_NO_DIGIT = re.compile(r"\D")


def may_be_cut(source: Source, text: str, decimals: int | None, about: float | None) -> bool:
    """Return whether the file stops in this number, and nothing shows that the number is whole."""
    last = _OPEN_NUMBER.search(source.last_line[-100:])
    if not last or _NO_DIGIT.sub("", last[1]) != _NO_DIGIT.sub("", text):
        return False
    if last[2] or not last[1][-1].isdigit():
        return True
    if about and text.isdecimal():
        return float(text) * 2 < about  # a lost digit leaves a tenth at most
    return not decimals or len(text.partition(".")[2]) != decimals


def restore_cut_names(source: Source, before: dict[str, str], after: dict[str, str]) -> None:
    """Undo what the last line changed in `after`, where the line stops in the new text."""
    last = source.last_line.rstrip()
    for name, text in after.items() - before.items():
        if last.endswith(text.rpartition(" ")[2]):
            del after[name]
            if name in before:
                after[name] = before[name]
