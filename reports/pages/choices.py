"""What a page's address asks of a revision: picks in its selectors, a view of each block, and a cell."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache as memoised
from html import escape
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from django.http import QueryDict
from django.utils.functional import cached_property

from reports.access import ReportAccess
from reports.analysis.language.document import parse
from reports.analysis.language.markup import split_front_matter
from reports.models import Revision
from reports.pages import stored_articles
from reports.render.table.presentation import in_quotes
from reports.render.table.selectors import PREFIX, Picks, Selector, picks_in, selectors_of
from reports.render.table.selectors_html import hidden_fields, selectors_form
from reports.render.table.view import NAMES, View
from reports.revisions import cache
from results.formats.problems import InputError

ZOOM = "zoom"  # the charts' own
MOST_NOTICES = 5
LONGEST_CARRIED = 2000  # characters; a table may have thousands of links
VALUE_BYTES = 100
# A figure is cached for its own view alone, so it marks where the rest of the address goes.
# Users' text is escaped, and cannot look like this.
_REST = re.compile(r"<!--(query beside|fields beside|revision and) ([^>]*)-->")


@dataclass(frozen=True)
class Choices:
    access: ReportAccess
    revision: Revision
    query: QueryDict

    @cached_property
    def blocks(self) -> list[str]:
        return [name for name, block in self.access.listed_blocks(self.revision).items() if not block.hidden]

    @cached_property
    def selectors(self) -> list[Selector]:
        def size(selectors: list[Selector]) -> int:
            return VALUE_BYTES * sum(len(each.values) + len(each.blocks) for each in selectors)

        def found() -> list[Selector]:
            if not (controls := controls_of(self.revision)):
                return []
            if rendered := stored_articles.find(self.access, self.revision):
                return rendered.selectors
            tables = (self.access.whole_table(self.revision, name) for name in self.blocks)
            return selectors_of(controls, (table.for_readers() for table in tables if table))

        return cache.get_or_compute(self.revision, "selectors", found, size)

    @cached_property
    def picks(self) -> Picks:
        is_asked = any(name.startswith(PREFIX) for name in self.query)
        return picks_in(dict(self.query.lists()), self.selectors) if is_asked else ()

    def view(self, block: str) -> View:
        narrowing = {each.name for each in self.selectors if block in each.blocks} if self.picks else set()
        return View.of(block, self._last_values, tuple(pick for pick in self.picks if pick[0] in narrowing))

    @cached_property
    def _last_values(self) -> dict[str, Any]:
        return self.query.dict()

    @cached_property
    def views(self) -> tuple[tuple[str, str], ...]:
        """Return the part of the address that makes the page's tables and charts what they are."""
        named = {name.rpartition(".")[0] for name in self.query} - {""}
        blocks = filter(named.__contains__, self.blocks) if named else ()
        own = (pair for block in blocks for pair in View.of(block, self._last_values).query(block))
        return (*View(only=self.picks).whole_query(""), *own)

    @cached_property
    def carried(self) -> list[tuple[str, str]]:
        """Return the part of the address that links keep."""
        return [*self.views, *((ZOOM, zoom) for zoom in self.query.getlist(ZOOM))]

    @cached_property
    def cell(self) -> dict[str, Any] | None:
        """Return the address of the cell that is linked to, as a thread's anchor would hold it."""
        with suppress(ValueError, RecursionError):
            address = json.loads(self._last_values.get("cell", ""))
            if isinstance(address, dict) and address.get("block") in self.blocks:
                return address
        return None

    def form(self, block: str | None = None) -> str:
        """Return the selectors' HTML: all of them, or those that narrow a block."""
        listed = [each for each in self.selectors if block is None or block in each.blocks]
        names = {PREFIX + each.name for each in listed}
        kept = [("revision", number) for number in self.query.getlist("revision")[-1:]] + self.carried
        return selectors_form(listed, self.picks, (pair for pair in kept if pair[0] not in names))

    def completed(self, html: str) -> str:
        """Put the rest of the address into the links and forms of figures."""
        carried = self.carried if len(urlencode(self.carried)) <= LONGEST_CARRIED else []
        earlier = [] if self.revision == self.access.revision else [("revision", str(self.revision.number))]

        @memoised
        def rest(kind: str, given: str) -> str:
            if kind == "revision and":
                query = "&".join(filter(None, [urlencode(earlier), given]))
                return query and escape(f"?{query}")
            own = {f"{given}.{name}" for name in NAMES}
            pairs = [*(pair for pair in carried if pair[0] not in own), *earlier]
            if kind == "fields beside":
                return hidden_fields(pairs)
            return escape("".join(f"{urlencode([pair])}&" for pair in pairs))

        return _REST.sub(lambda mark: rest(*mark.groups()), html)

    def lacking(self) -> list[str]:
        """Return a sentence for each block, selector and value that is named and is not there.

        What is hidden gets the same words as what never was.
        """
        return list(islice(dict.fromkeys(self._lacking()), MOST_NOTICES)) if self.query else []

    def _lacking(self) -> Iterator[str]:
        selectors, blocks = {PREFIX + each.name: each for each in self.selectors}, set(self.blocks)
        for name, asked in self.query.lists():
            block, _, choice = name.rpartition(".")
            if name in selectors:
                known = {"", *selectors[name].values}
                gone = (value for value in asked if value not in known)
                yield from (
                    f"There is no {selectors[name].name} {in_quotes(value)} to pick." for value in gone
                )
            elif block in blocks or not any(asked):
                continue
            elif name.startswith(PREFIX):
                yield f"There is no selector {in_quotes(name.removeprefix(PREFIX))}."
            elif block and choice in NAMES:
                yield f"There is no table or chart {in_quotes(block)}."


def rest_of_query(block: str) -> str:
    """Return the mark that `completed` makes the start of a query, up to its last `&`."""
    return f"<!--query beside {escape(block)}-->"


def rest_as_fields(block: str) -> str:
    return f"<!--fields beside {escape(block)}-->"


def with_revision(query: list[tuple[str, str]]) -> str:
    """Return the mark that `completed` makes a whole query, which names the revision if that is earlier."""
    return f"<!--revision and {urlencode(query)}-->"


def controls_of(revision: Revision) -> list[str]:
    if "controls" in split_front_matter(revision.source)[0]:
        with suppress(InputError):  # an earlier release may have allowed more
            return parse(revision.source, revision.params).front.controls
    return []
