"""Users' regular expressions. RE2 runs them in linear time."""

import re2

from results.formats.problems import InputError
from results.formats.text import storable


class Pattern:
    def __init__(self, option: str, expression: str) -> None:
        settings = re2.Options()
        settings.log_errors = False
        try:
            self._compiled = re2.compile(storable(expression), settings)
        except re2.error as error:
            reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
            raise InputError(
                f"`{option}` is not a regular expression that RE2 takes (no look-around or "
                f"back-references): {reason}"
            ) from None
        self._groups: dict[str, int] = dict(
            sorted(self._compiled.groupindex.items(), key=lambda item: item[1])
        )
        if not self._groups:
            raise InputError(f"`{option}` needs a named group, such as `(?P<threads>\\d+)`")
        self.names = list(self._groups)

    def search(self, text: str) -> list[str | None] | None:
        """What each named group matched, or None if the expression is not found."""
        found = self._compiled.search(text)
        return [found.group(index) or None for index in self._groups.values()] if found else None
