"""What a cell's panel says: the operands, the repeats, the interval, and where they came from."""

from dataclasses import dataclass, field
from typing import Any

from reports.analysis.margins import COUNTED
from reports.analysis.processes import PROCESSES
from reports.analysis.table import ARITHMETIC, RATIO, RATIO_HIGH, REPEATS, TEXT, Table
from reports.render.table.caption import CENTERS
from reports.render.table.cells_json import failures
from reports.render.table.grid import describe_cell
from reports.render.table.numbers import Numbers, coverage, exact, significant

MOST_REPEATS = 30
VERDICTS = {
    "single-run": "A single run on one side or both, so noise cannot be told from change.",
    "changed": "Changed: more than the noise in the repeats explains.",
    "equivalent": "Equivalent: the whole interval is inside the band.",
    "inconclusive": "Inconclusive: this may be noise. More repeats would tell.",
    "constant": "Constant: the repeats on each side are identical, so there is nothing to test.",
}
PROCESS_VERDICTS = VERDICTS | {
    "changed": "Changed: more than the noise between processes explains.",
    "inconclusive": "Inconclusive: this may be noise. More processes would tell; more iterations would not.",
}


@dataclass(frozen=True)
class Operand:
    name: str
    text: str
    repeats: list[tuple[str, str]]  # each value, and its file and line where the reader may know them
    more: int
    center: str
    runs: int | None  # where the repeats sum up so many
    details: str | None


@dataclass(frozen=True)
class CellDetails:
    subject: list[tuple[str, str]]
    text: str
    direction: str | None
    remarks: list[str]
    facts: list[tuple[str, str]]
    operands: list[Operand] = field(default_factory=list)


def lacks_repeats(table: Table, cell: dict[str, Any]) -> bool:
    return any(side["repeats"] is None and side["n"] for side in _sides(table, cell))


def _sides(table: Table, cell: dict[str, Any]) -> list[dict[str, Any]]:
    sides = [cell] if cell["kind"] == "value" else [table.cell(cell["of_cell"]), table.cell(cell["to_cell"])]
    return [side for side in sides if side and not side[TEXT]]


def cell_details(table: Table, cell: dict[str, Any], repeats: Table | None = None) -> CellDetails:
    """Describe a cell. `repeats` has those that the table lacks."""
    numbers = Numbers(table)
    facts = []
    if numbers.is_relative(cell) and cell["value"] is not None:
        form = table.style.display
        facts.append(("ratio" if form == "percent" else form, f"{cell['value']:.6g}"))
    if cell["low"] is not None and cell["high"] is not None:
        name = "95% interval" + _of_other_means(table, cell)
        facts.append((name, " to ".join(numbers.text(cell, cell[end]) for end in ("low", "high"))))
    facts += [(name, f"{cell[name]:.3g}") for name in ("p", "q") if cell[name] is not None]
    if cell[PROCESSES]:
        facts.append(("processes a side" if cell["kind"] == "ratio" else "processes", f"{cell[PROCESSES]:,}"))
    if cell["change"] is not None:
        facts.append(("change point", f"{significant(cell['change'])} of the level before"))
    remarks = [
        f"Over {coverage(cell)}."
        if cell["kind"] == "summary"
        else cell["note"] and f"{cell['note'].capitalize()}.",
        "Both sides are arithmetic means." if cell["kind"] == "ratio" and cell[ARITHMETIC] else None,
        (PROCESS_VERDICTS if cell[PROCESSES] else VERDICTS).get(cell["verdict"]),
        "The repeats are noisy." if cell["noisy"] else None,
        *(
            f"Failed: {'the run, by its tool’s account' if name == 'failed' else name}."
            for name in failures(cell)
        ),
    ]
    is_untested = cell["verdict"] in ("single-run", "constant")
    ratio = cell[RATIO if table.is_difference else "value"]
    is_beyond_band = ratio is not None and abs(ratio - 1) > table.style.band
    is_a_finding = cell["verdict"] == "changed" or (is_untested and is_beyond_band)
    return CellDetails(
        subject=describe_cell(table, cell),
        text=_with_unit(table, cell, numbers),
        direction=cell["direction"] if is_a_finding else None,
        remarks=[remark for remark in remarks if remark],
        facts=facts,
        operands=[_operand(table, side, numbers, repeats or table) for side in _sides(table, cell)],
    )


def _with_unit(table: Table, cell: dict[str, Any], numbers: Numbers) -> str:
    unit = table.unit_of(cell)
    text = " ± ".join(filter(None, [numbers.text(cell, cell["value"]), numbers.margin(cell)]))
    return text + (f" {unit}".replace(" 1/", "/") if unit else "")


def _of_other_means(table: Table, cell: dict[str, Any]) -> str:
    """Say what an interval is of, where that is not the centre that is shown."""
    tested = "mean" if table.kind_of(cell) == "difference" and cell[RATIO_HIGH] is None else "geomean"
    shown = "mean" if cell[ARITHMETIC] else table.style.center
    return "" if tested == shown else f" (of {CENTERS[tested]}s)"


def _operand(table: Table, cell: dict[str, Any], numbers: Numbers, holder: Table) -> Operand:
    held = holder.cell(cell["id"]) or cell
    values, uploads, lines = (held[name] or [] for name in REPEATS)
    count, repeats = len(values) or cell["n"], values[:MOST_REPEATS]
    sources = [
        f"{holder.files[upload]}:{line}" if line else holder.files[upload]
        for upload, line in zip(uploads, lines, strict=True)
        if table.files  # only members have any
    ] or [""] * len(repeats)
    along = table.along
    center = "mean" if (cell["note"] or "").startswith("arithmetic mean") else CENTERS[table.style.center]
    return Operand(
        name=(along.label_of(cell[along.column]) or "") if along else "",
        text=_with_unit(table, cell, numbers),
        repeats=[(exact(value), source) for value, source in zip(repeats, sources, strict=False)],
        more=len(values) - len(repeats),
        center=f"{center} of {count:,}" if count > 1 and cell["value"] is not None else "",
        runs=cell["n"] if cell[COUNTED] else None,
        details=cell["details"],
    )
