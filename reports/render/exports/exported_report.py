"""A report as one reader may have it. The site and `benchsite render` each make one, and export it alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any

from markdown_it.token import Token

from reports.analysis.language.titles import written_author
from reports.analysis.local import LocalReport
from reports.analysis.table import Table
from reports.render.prose import prose
from reports.render.prose.masking import masked_file
from reports.render.prose.media_types import TEXT, media_type
from reports.render.prose.references import Resolved, resolve_references
from reports.render.table.chart_colors import color_indexes
from reports.render.table.charts import chart_descriptions
from reports.render.table.presentation import Presentation

Chart = dict[str, Any]  # one panel, as `chart_descriptions` gives it


@dataclass(frozen=True)
class Block:
    id: str
    table: Table | None  # None where it failed
    hidden: bool = False
    error: str = ""
    view: str = ""  # a reader's own, in words

    @classmethod
    def viewed(cls, shown: Presentation, *, hidden: bool, flat: bool) -> "Block":
        """Return a block in a reader's view. Its title says so, since every format has that."""
        table = shown.listed if flat else shown.charted if shown.table.chart else shown.viewed
        view = shown.description
        title = f"{table.title or table.id} ({view})" if view else table.title
        return cls(table.id, replace(table, title=title), hidden, view=view)

    @property
    def is_emptied(self) -> bool:
        return bool(self.view and self.table and self.table.shown_cells.is_empty())

    @property
    def failure(self) -> str:
        if self.view:
            return f"Nothing is left of {self.id} ({self.view})."
        return f"The block {self.id} could not be computed" + (f": {self.error}" if self.error else ".")


@dataclass(frozen=True)
class Comment:
    author: str
    when: str
    body: str  # Markdown
    indent: int


@dataclass(frozen=True)
class Thread:
    subject: str
    badges: list[str]
    values: str
    block: str | None
    cell: int | None
    comments: list[Comment]


@dataclass(frozen=True)
class ExportedReport:
    """What a format writes. `_source` has hidden parts too, so use `article` and `tokens`."""

    title: str
    _source: str
    blocks: Mapping[int, Block]  # by index among the report's blocks
    references: Mapping[str, Resolved]
    attachment: Callable[[str], bytes | None]  # a file that the reader may be given
    diffed_text: Callable[[str], str | None]  # only the lines that differ may be shown
    explains_errors: bool
    notices: list[str] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)
    controls: list[str] = field(default_factory=list)
    made: date | None = None  # the revision's

    @property
    def byline(self) -> str:
        author = written_author(self._source)
        when = f" · {self.made.day} {self.made:%B %Y}" if self.made else ""
        return f"By {author}{when}" if author else ""

    def article(
        self, block_html: Callable[[Block], str], passes: Sequence[Callable[[list[Token]], None]]
    ) -> prose.Article:
        def at(index: int) -> str:
            return block_html(block) if (block := self.displayed.get(index)) else ""

        return prose.article(
            self._source, at, self.references, explain_errors=self.explains_errors, passes=passes
        )

    def tokens(self) -> list[Token]:
        """Return the prose as the page has it. A block is an `html_block` that holds its index."""
        tokens: list[Token] = []
        prose.article(self._source, str, self.references, explain_errors=False, passes=[tokens.extend])
        return tokens

    @cached_property
    def displayed(self) -> dict[int, Block]:
        return {
            index: replace(block, table=None) if block.is_emptied else block
            for index, block in self.blocks.items()
            if not block.hidden
        }

    @cached_property
    def charts(self) -> dict[str, list[Chart]]:
        """Describe each block's chart: the hidden ones last, so that they take no colour from the others."""
        blocks = sorted(self.blocks.values(), key=lambda block: block.hidden)
        return {each.id: chart_descriptions(each.table) for each in blocks if each.table and each.table.chart}

    @cached_property
    def color_indexes(self) -> dict[str, int]:
        """Return each config's index in the palette: by first appearance, as on the page."""
        return color_indexes(self.charts.values())


def local_exported_report(report: LocalReport) -> ExportedReport:
    """Export a local report. Whoever has the files has all that a member has."""
    document, computed, exported = report.document, report.computed, report.exported
    excluded = (
        [each for dataset in exported.datasets.values() for each in dataset.excluded] if exported else []
    )

    def attachment(name: str) -> bytes | None:
        # A zip's data must not pass for an attachment that the site did not have.
        path = exported.attachments.get(name) if exported else name
        try:
            return ((report.path.parent / path).read_bytes() or None) if path else None
        except OSError:
            return None

    def diffed_text(name: str) -> str | None:
        data = attachment(name)
        return data.decode() if data and media_type(data) == TEXT else None

    blocks = [
        Block(name, computed.tables.get(name), written.hidden, str(computed.errors.get(name, "")))
        for name, written in document.blocks.items()
    ]
    return ExportedReport(
        document.title or (exported.title if exported else report.path.stem),
        report.source,
        dict(enumerate(blocks)),
        resolve_references(document, computed),
        lambda name: (data := attachment(name)) and masked_file(data),
        diffed_text,
        explains_errors=True,
        notices=exclusion_notices(excluded, with_reasons=True),
        controls=document.front.controls,
    )


def exclusion_notices(excluded: Sequence[Mapping[str, str]], *, with_reasons: bool) -> list[str]:
    if not excluded:
        return []
    count = "1 upload is" if len(excluded) == 1 else f"{len(excluded):,} uploads are"
    reasons = "; ".join(f"{each['name']}: {each['reason']}" for each in excluded)
    return [f"{count} excluded from these results" + (f" ({reasons})." if with_reasons else ".")]
