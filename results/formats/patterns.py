"""Users' regular expressions. RE2 runs them in linear time."""

import re2

from results.formats.limits import limits
from results.formats.problems import InputError
from results.formats.text import storable

STEPS_PER_CHARACTER = 5


class Pattern:
    def __init__(self, option: str, expression: str) -> None:
        most = limits().pattern_characters
        if len(expression) > most:
            raise InputError(f"`{option}` is over the limit of {most:,} characters")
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
        # Linear in the text, but also in the program, which counted repetition multiplies.
        if self._compiled.programsize > most * STEPS_PER_CHARACTER:
            raise InputError(
                f"`{option}` compiles to more than the limit of {most * STEPS_PER_CHARACTER:,} steps; "
                "write `+` or `*` for counts such as `{1,1000}`"
            )
        self._groups: dict[str, int] = dict(
            sorted(self._compiled.groupindex.items(), key=lambda item: item[1])
        )
        if not self._groups:
            raise InputError(f"`{option}` needs a named group, such as `(?P<threads>\\d+)`")
        self.names = list(self._groups)

    def search(self, text: str) -> list[str | None] | None:
        """Return what each named group matched, or None if the expression is not found."""
        found = self._compiled.search(text)
        return [found.group(index) or None for index in self._groups.values()] if found else None
