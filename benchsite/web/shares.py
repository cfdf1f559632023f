"""Places, such as threads, shared out so that no client, user or project can take them all."""

from collections import Counter
from typing import NamedTuple


class Holder(NamedTuple):
    """Someone or something that a request counts against."""

    name: str
    weight: int = 1
    counts_waiting: bool = False  # whether one that waits for a job still counts


Holders = tuple[Holder, ...]


class Shares:
    """A holder gets a place while it has fewer than its weight times those that are free.

    With a weight of 1, the first to ask for all gets half, and the next a quarter. Callers bring a lock.
    """

    def __init__(self, places: int, weight: float = 1) -> None:
        self.free, self._weight = places, weight
        self._held: Counter[Holder] = Counter()

    def allow(self, holders: Holders) -> bool:
        most = self.free * self._weight
        return most > 0 and all(self._held[each] < most * each.weight for each in holders)

    def held_by(self, holders: Holders) -> int:
        return sum(self._held[each] for each in holders)

    def take(self, holders: Holders) -> None:
        self.free -= 1
        self._held.update(holders)

    def give_back(self, holders: Holders) -> None:
        self.free += 1
        self._held -= Counter(holders)
