"""Pages of a list whose length is not counted, because counting would read all of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet

Row = TypeVar("Row")
LAST_PAGE = 10**6


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    number: int
    has_next: bool
    name: str  # of the query field that holds its number

    @classmethod
    def of(
        cls, rows: "Sequence[Row] | QuerySet[Any, Row]", number: int, size: int, name: str = "page"
    ) -> "Page[Row]":
        found = list(rows[(number - 1) * size : number * size + 1])
        return cls(found[:size], number, len(found) > size, name)

    @property
    def is_everything(self) -> bool:
        return self.number == 1 and not self.has_next


def page_number(query: Mapping[str, Any], name: str = "page") -> int:
    try:
        return min(max(int(query.get(name, 1)), 1), LAST_PAGE)
    except ValueError:
        return 1
