"""A whole report: every block's table, or the reason that it has none."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from reports.analysis import pipeline
from reports.analysis.controls import unplaced_controls
from reports.analysis.data import Data
from reports.analysis.errors import BlockError
from reports.analysis.language.document import Document
from reports.analysis.language.spec import Drill, TableBlock
from reports.analysis.stages.baseline import with_listed_files
from reports.analysis.stages.drill import matched_dimensions, with_drill
from reports.analysis.stages.select import Source
from reports.analysis.table import Table
from reports.analysis.table_limits import refuse_too_many_in_report
from results.formats.combine import Dataset
from results.formats.problems import InputError, Problem, no_such
from results.formats.shape import Shape

LONGEST_JOIN_CHAIN = 20


@dataclass
class Computed:
    tables: dict[str, Table] = field(default_factory=dict)
    errors: dict[str, Problem] = field(default_factory=dict)


def compute(
    document: Document, datasets: Mapping[str, Dataset], known: Mapping[str, Table] | None = None
) -> Computed:
    """Compute every block's table or error. `known` are tables that need not be computed again."""
    rows = BlockRows(document, datasets)

    def table_of(name: str) -> Table:
        return (known or {}).get(name) or pipeline.tabulate(document.blocks[name].spec, rows.in_turn(name))

    return assemble(document, table_of)


def assemble(
    document: Document, table_of: Callable[[str], Table], counted: Mapping[str, int] | None = None
) -> Computed:
    """Collect the tables, or the errors that `table_of` raises, and link those that `drill`.

    Tables whose cells are `counted` are left out, and only count towards the report's limit.
    """
    computed = Computed()
    cells = 0
    for block_id, block in document.blocks.items():
        try:
            refuse_too_many_in_report(cells)
            if counted and block_id in counted:
                refuse_too_many_in_report(cells := cells + counted[block_id])
                continue
            made = table_of(block_id)
            refuse_too_many_in_report(cells := cells + made.cells.height)
            computed.tables[block_id] = made
        except BlockError as error:
            computed.errors[block_id] = block.problem(error)
    tables = dict(computed.tables)
    for block_id, drill in drills_of(document).items():
        if (table := tables.get(block_id)) is None:
            continue
        if drill.block not in tables:
            warning = f"`drill`: the block `{drill.block}` failed"
            computed.tables[block_id] = replace(table, warnings=[*table.warnings, warning])
            continue
        try:
            computed.tables[block_id] = with_drill(table, drill, tables[drill.block])
        except BlockError as error:
            del computed.tables[block_id]
            computed.errors[block_id] = document.blocks[block_id].problem(error)
    return computed


def check_names(document: Document, shapes: Mapping[str, Shape]) -> None:
    """Raise InputError for every mistake that can be seen without reading a row."""
    datasets = {name: Dataset.without_rows(shape) for name, shape in shapes.items()}
    rows, problems, layouts = BlockRows(document, datasets), [], {}
    for block_id, block in document.blocks.items():
        try:
            layouts[block_id] = pipeline.arrange(block.spec, rows.of(block_id))
        except BlockError as error:
            problems.append(block.problem(error))
    for block_id, drill in drills_of(document).items():
        try:
            if drill.block not in document.blocks:
                raise BlockError(no_such("block", drill.block, document.blocks), "drill")
            if {block_id, drill.block} <= layouts.keys():
                matched_dimensions(drill, layouts[block_id], layouts[drill.block])
        except BlockError as error:
            problems.append(document.blocks[block_id].problem(error))
    problems += unplaced_controls(document, layouts)
    if problems:
        raise InputError(*dict.fromkeys(problems))


def blocks_read(document: Document) -> set[str]:
    """Return the blocks whose cells are needed: for a number in the prose, or to match a `drill`."""
    linked = {each for name, drill in drills_of(document).items() for each in (name, drill.block)}
    return linked | {text.partition("[")[0].strip() for text in document.references}


def drills_of(document: Document) -> dict[str, Drill]:
    specs = {block_id: block.spec for block_id, block in document.blocks.items()}
    return {
        block_id: spec.drill
        for block_id, spec in specs.items()
        if isinstance(spec, TableBlock) and spec.drill
    }


class BlockRows:
    """Each block's rows. Those that other blocks join are kept, so they are made once."""

    def __init__(
        self,
        document: Document,
        datasets: Mapping[str, Dataset],
        own_source: Callable[[str], Source | None] = lambda _: None,
        beside: "BlockRows | None" = None,
    ) -> None:
        """`own_source` may give a block a part of its dataset. Whole ones are shared with `beside`."""
        self._document, self._own_source = document, own_source
        self._datasets = datasets
        self._joined = {other for block in document.blocks.values() for other in block.spec.join}
        self._kept: dict[str, Data] = {}
        self._sources: dict[str, Source] = beside._sources if beside else {}

    def in_turn(self, block_id: str) -> Data:
        """Return a block's rows, in the report's order. After the last, the datasets can be freed."""
        data = self.of(block_id)
        if block_id == next(reversed(self._document.blocks)):
            self._sources.clear()
        return data

    def of(self, block_id: str, waiting: tuple[str, ...] = ()) -> Data:
        if block_id in self._kept:
            return self._kept[block_id]
        spec = self._document.blocks[block_id].spec
        if spec.dataset not in self._datasets:
            message = no_such("dataset", spec.dataset, self._datasets)
            raise BlockError(f"{message} (a dataset is made by uploading to it)", "from")
        own = self._own_source(block_id)
        if own is None and spec.dataset not in self._sources:
            self._sources[spec.dataset] = Source(self._datasets[spec.dataset])
        chain = (*waiting, block_id)
        data = pipeline.prepare(
            spec,
            own or self._sources[spec.dataset],
            self._document.params,
            lambda other: self._to_join(other, chain),
        )
        if listed := self._document.front.data.get(spec.dataset):
            data = with_listed_files(data, listed.files)
        if block_id in self._joined:
            self._kept[block_id] = data
        return data

    def _to_join(self, block_id: str, waiting: tuple[str, ...]) -> Data:
        if block_id not in self._document.blocks:
            raise BlockError(no_such("block", block_id, self._document.blocks), "join")
        if block_id in waiting:
            raise BlockError(f"`{block_id}` ends up joining itself", "join")
        if len(waiting) > LONGEST_JOIN_CHAIN:
            raise BlockError(f"joins are chained more than {LONGEST_JOIN_CHAIN} deep", "join")
        try:
            return self.of(block_id, waiting)
        except BlockError as error:
            raise BlockError(f"in `{block_id}`: {error}", "join") from None
