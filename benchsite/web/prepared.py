"""Queries that every view runs, compiled once. Django takes ten times as long to write one as to run it."""

from collections.abc import Callable
from copy import copy
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, QuerySet
from django.utils.functional import cached_property

Row = TypeVar("Row")


class Slot(Expression):
    """Stands in a query for a number, string or boolean that is given each time it is run."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", (self,)


class Prepared(Generic[Row]):
    def __init__(self, query: Callable[[], QuerySet[Any, Row]]) -> None:
        self._query = query

    def __call__(self, **values: int | str) -> list[Row]:
        """Run the query afresh, with a value for each of its slots."""
        rows, compiler, (sql, parameters) = self._compiled
        filled = [values[each.name] if isinstance(each, Slot) else each for each in parameters]
        rows, compiler = rows.all(), copy(compiler)
        compiler.connection, compiler.as_sql = connections[DEFAULT_DB_ALIAS], lambda: (sql, filled)
        rows.query.get_compiler = lambda *_, **__: compiler
        return list(rows)

    @cached_property
    def _compiled(self) -> tuple[Any, Any, tuple[str, Any]]:
        rows = self._query()
        compiler: Any = rows.query.clone().get_compiler(DEFAULT_DB_ALIAS)
        written = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        compiler.get_converters = lambda _: converters
        return rows, compiler, written
