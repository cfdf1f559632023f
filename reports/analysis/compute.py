"""A whole report: every block's table, or the reason that it has none."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reports.analysis import pipeline
from reports.analysis.data import Data
from reports.analysis.document import Document
from reports.analysis.errors import BlockError
from reports.analysis.table import Table
from results.formats.combine import Dataset
from results.formats.problems import InputError, Problem, no_such
from results.formats.shape import Shape

LONGEST_JOIN_CHAIN = 20


@dataclass
class Computed:
    tables: dict[str, Table] = field(default_factory=dict)
    errors: dict[str, Problem] = field(default_factory=dict)


def compute(document: Document, datasets: Mapping[str, Dataset]) -> Computed:
    rows, computed = _BlockRows(document, datasets), Computed()
    for block_id, block in document.blocks.items():
        try:
            computed.tables[block_id] = pipeline.tabulate(block.spec, rows.of(block_id))
        except BlockError as error:
            computed.errors[block_id] = block.problem(error)
    return computed


def check_names(document: Document, shapes: Mapping[str, Shape]) -> None:
    """Raise InputError for every mistake that can be seen without reading a row."""
    datasets = {name: Dataset.without_rows(shape) for name, shape in shapes.items()}
    rows, problems = _BlockRows(document, datasets), []
    for block_id, block in document.blocks.items():
        try:
            pipeline.arrange(block.spec, rows.of(block_id))
        except BlockError as error:
            problems.append(block.problem(error))
    if problems:
        raise InputError(*dict.fromkeys(problems))


class _BlockRows:
    """Each block's rows. Those that other blocks join are kept, so they are made once."""

    def __init__(self, document: Document, datasets: Mapping[str, Dataset]) -> None:
        self._document = document
        self._datasets = datasets
        self._joined = {other for block in document.blocks.values() for other in block.spec.join}
        self._kept: dict[str, Data] = {}

    def of(self, block_id: str, waiting: tuple[str, ...] = ()) -> Data:
        if block_id in self._kept:
            return self._kept[block_id]
        spec = self._document.blocks[block_id].spec
        if spec.dataset not in self._datasets:
            message = no_such("dataset", spec.dataset, self._datasets)
            raise BlockError(f"{message} (a dataset is made by uploading to it)", "from")
        chain = (*waiting, block_id)
        data = pipeline.prepare(
            spec,
            self._datasets[spec.dataset],
            self._document.params,
            lambda other: self._to_join(other, chain),
        )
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
