"""Patterns such as `{server}/{version}/t{threads}.*`, whose names take parts of a path or of a value."""

import re
from collections.abc import Iterable, Mapping, Sequence

import re2

from results.formats.limits import limits
from results.formats.problems import InputError
from results.formats.text import excerpt, storable

LEAVE_OUT = "!"
_PIECE = re.compile(
    r"\[(?P<escaped>[^\]])\]|\{(?P<name>[^{}]*?)(?P<long>\+?)\}|(?P<wild>\*\*/?|\*|\?)|.", re.DOTALL
)
_SPECIAL = re.compile(r"[*?{}\[]|^!")


class NamePatterns:
    """Patterns that are tried in turn. Over paths, they match the end, from the start of any word."""

    def __init__(self, option: str, patterns: Sequence[str], *, over_paths: bool = True) -> None:
        if sum(map(len, patterns)) > (most := limits().report_bytes // 16):
            raise InputError(f"`{option}` is over the limit of {most:,} characters in all")
        self._compiled = [_compiled(option, storable(pattern), over_paths) for pattern in patterns]
        self.names = list(dict.fromkeys(name for _, names, _ in self._compiled for name in names))
        # A list that only leaves files out keeps the others.
        self._keeps_others = not any(keeps for _, _, keeps in self._compiled)

    def parts(self, text: str) -> dict[str, str] | None:
        """Return what each name stands for, or None if the text is left out or matches no pattern."""
        for expression, names, keeps in self._compiled:
            if found := expression.fullmatch(text):
                parts: dict[str, str] = {}
                for name, part in zip(names, found.groups(), strict=True):
                    parts[name] = f"{parts[name]} {part}" if name in parts else part
                return parts if keeps else None
        return {} if self._keeps_others else None

    def covers(self, text: str) -> bool:
        """Return whether some pattern says what becomes of the text."""
        return self._keeps_others or any(expression.fullmatch(text) for expression, _, _ in self._compiled)


def literal(text: str) -> str:
    """Return the pattern that matches just this text."""
    return _SPECIAL.sub(r"[\g<0>]", text)


def renamed(patterns: Iterable[str], new_names: Mapping[str, str]) -> list[str]:
    """Give parts other names. An empty name drops its part, and one name for two parts merges them."""

    def piece(found: re.Match[str]) -> str:
        if found["name"] not in new_names:
            return found[0]
        name = new_names[found["name"]].strip()
        return f"{{{name}{found['long']}}}" if name else "*"

    return [_PIECE.sub(piece, pattern) for pattern in patterns]


def _compiled(option: str, pattern: str, over_paths: bool) -> tuple["re2._Regexp", list[str], bool]:
    if len(pattern) > (most := limits().pattern_characters):
        raise InputError(f"a pattern of `{option}` is over the limit of {most:,} characters")
    character = "[^/]" if over_paths else "."
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": f"{character}*", "?": character}
    # As little as it can, but a number such as 8.0.45 whole where that fits.
    short = rf"((?:\d+(?:\.\d+)*|{character})+?)"
    body, expression, names = pattern.removeprefix(LEAVE_OUT), ["(?s)"], []
    if over_paths:
        start = "" if body.startswith("/") else r"(?:.*/)?(?:[^/]*?(?:\b|_))??"
        body, expression = body.removeprefix("./").removeprefix("/"), ["(?s)", start]
    for found in _PIECE.finditer(body):
        if found[0] in "{}" or (found["name"] is not None and not found["name"].strip()):
            raise InputError(
                f"`{option}` has a brace without a name in {excerpt(pattern)}; "
                "write `{name}`, or `[{]` for a brace itself"
            )
        if found["name"]:
            names.append(found["name"].strip())
            expression.append(f"({character}+)" if found["long"] else short)
        else:
            expression.append(wild.get(found["wild"]) or re2.escape(found["escaped"] or found[0]))
    return re2.compile("".join(expression)), names, not pattern.startswith(LEAVE_OUT)
