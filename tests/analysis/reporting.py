"""Runs a report over text or files, as `benchsite render` would."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from textwrap import dedent

from reports.analysis.compute import check_names, compute
from reports.analysis.language.document import Document, parse
from reports.analysis.local import data_files
from reports.analysis.stages import drill
from reports.render.prose.references import resolve_references
from reports.render.table import caption
from reports.render.table.cell_details import cell_details
from reports.render.table.cells_json import table_json
from reports.render.table.charts import chart_descriptions
from reports.render.table.html_table import HtmlTable
from results.formats.column_hints import ColumnHints
from results.formats.combine import combine_files
from results.formats.folders.bundle import read_bundle
from results.formats.options import option_pairs, parse_options
from results.formats.problems import InputError

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"


@dataclass
class Report:
    document: Document
    tables: dict
    errors: dict
    references: dict

    @property
    def numbers(self):
        """What the prose prints, in the order written."""
        return [each.text or each.error for each in self.references.values()]


def read(files, pairs):
    bundle = read_bundle(files, parse_options(pairs), ColumnHints())
    return combine_files([(file.name, file.rows) for file in bundle.files])


def dataset(files, **options):
    """`files` is one file's text, or texts by name."""
    named = {"results.csv": files} if isinstance(files, str) else files
    texts = [(name, dedent(text).lstrip("\n").encode()) for name, text in named.items()]
    return read(texts, option_pairs(options))


def csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def datasets_of(document, folder):
    return {name: read(files, pairs) for name, files, pairs in data_files(document, folder)}


def report(source, folder=None, params=None, known=None, **datasets):
    document = parse(dedent(source).lstrip("\n"), params)
    datasets = {name: dataset(data) if isinstance(data, str) else data for name, data in datasets.items()}
    datasets |= datasets_of(document, folder) if folder else {}
    check_names(document, {name: data.shape for name, data in datasets.items()})
    computed = compute(document, datasets, known)
    return Report(document, computed.tables, computed.errors, resolve_references(document, computed))


def block(keys, kind="table", block_id="t", source="d"):
    """`keys` start on the block's fourth line; `;` separates them too."""
    lines = dedent(keys).replace("; ", "\n").strip()
    return f"```{kind}\nid: {block_id}\nfrom: {source}\n{lines}\n```\n"


def table(keys, data, kind="table"):
    computed = report(block(keys, kind), d=data)
    assert not computed.errors
    return computed.tables["t"]


def chart(keys, data):
    return chart_descriptions(table(keys, data, "chart"))


def mistake(source, **datasets):
    """The first problem, whether it is found on saving or on computing."""
    try:
        return next(iter(report(source, **datasets).errors.values()))
    except InputError as error:
        return error.problems[0]


def cells(computed, kind, **wanted):
    found = [cell for cell in table_json(computed)["cells"] if cell["kind"] == kind]
    return [cell for cell in found if wanted.items() <= (cell | cell["dims"]).items()]


def cell(computed, kind, **wanted):
    [found] = cells(computed, kind, **wanted)
    return found


def values(computed, kind="value", **wanted):
    return [each["value"] for each in cells(computed, kind, **wanted)]


def html(computed):
    return HtmlTable(computed).panels()


def explained(computed, other, **wanted):
    """What drilling from the one ratio that matches gives."""
    place = table_json(computed)["cells"].index(cell(computed, "ratio", **wanted))
    return drill.explanation(computed, computed.shown_cells.row(place, named=True), other)


def everything_rendered(computed, most_cells=4):
    """The output of every render function, as one text."""
    shown = computed.shown_cells
    some = shown.gather_every(max(1, shown.height // most_cells)).iter_rows(named=True)
    parts = [
        table_json(computed),
        [caption.caption(computed), caption.tally(computed), caption.findings(computed)],
        HtmlTable(computed).panels(placeholder=lambda *_: ""),
        chart_descriptions(computed) if computed.chart else None,
        [asdict(cell_details(computed, each)) for each in some],
    ]
    return json.dumps(parts, allow_nan=False, ensure_ascii=False)
