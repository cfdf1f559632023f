"""How many of a page's blocks, or of a chart's panels, are sent at once. The rest load as they come near."""

from dataclasses import dataclass

MOST_SENT_WHOLE = 40
MOST_CHARACTERS = 1_000_000
LEAST_CHARACTERS = 32_000


@dataclass
class FirstScreen:
    total: int
    fitting: int  # how many of the usual size fill a screen
    _count: int = 0
    _characters: int = 0

    @property
    def is_full(self) -> bool:
        if self.total <= MOST_SENT_WHOLE or self._characters >= MOST_CHARACTERS:
            return self._characters >= MOST_CHARACTERS
        return self._count >= self.fitting and self._characters >= LEAST_CHARACTERS

    def add(self, html: str) -> str:
        self._count += 1
        self._characters += len(html)
        return html
