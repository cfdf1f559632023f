"""A block's errors and warnings in the form's words. Their own advice is about keys, which the form lacks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from reports.analysis.data import FILE, FILE_GROUP, FILE_LINE
from reports.analysis.errors import BlockError, NotRepeatsError
from reports.analysis.runs import COMMIT, DATE
from reports.analysis.table import Table
from results.formats.rows import name_key

OF_FILES = {FILE, FILE_GROUP, FILE_LINE}
APART = "apart"  # as a place: anywhere
_ADVICE = re.compile(r"(?:; |\. To show them apart)(?=(?:[^`]*`[^`]*`)*[^`]*$).*", re.DOTALL)
_KEY_FIRST = re.compile(r"^`(where|order|rename|repeats|top)`: ")
_LONG_LIST = re.compile(r"(`[^`]*`, `[^`]*`)(?:, `[^`]*`){2,}(?: and \d+ more)?")
_FEWER = "Narrow the filters, or give a dimension another place."
_BY_KEY = {
    "where": "Loosen the filters.",
    "last": "Empty “Newest runs”.",
    "compare": "Choose another under “Compare”, “Against” or “As”, or loosen the filters.",
    "summary": "Choose no summary, or give a dimension another place.",
    "order": "Choose another under “Rank” or “Order”.",
    "top": "Give the ranked dimension a place, or empty “Keep the first”.",
    "log": "Untick “Logarithmic”.",
    "reduce": "Give the samples’ times a place, or narrow the filters.",
    "stack": "Make something else the “Parts of a bar”, or choose another under “Show as”.",
    "type": "Put a dimension “In the spread”, or choose another under “Show as”.",
}
VALUES_ONLY = {"Values only": {name: ["values"] for name in ("as", "as.parts", "as.spread")}}
_CURES = {
    "summary": {"No summary": {"summary": [""], "plot": [""]}},
    "log": {"Linear axes": {"log": [""]}},
    **{key: {"Rank nothing": {"rank": [""]}} for key in ("order", "top")},
}
_KEYS_IN_ERRORS = {
    "`facet` has": "“Panels” has",
    "`series` has": "“Colours” has",
    "`stack` needs `series`, or several metrics, for its parts": "these bars have no parts",
    "can be `series`": "can be the parts",
}


@dataclass
class Notice:
    text: str
    cures: dict[str, dict[str, list[str]]] = field(
        default_factory=dict
    )  # each a label, and the choices to make


class UnanswerableError(Exception):
    def __init__(self, text: str, cures: dict[str, dict[str, list[str]]] | None = None) -> None:
        super().__init__(text)
        self.notice = Notice(text, cures or {})


def of_error(error: BlockError, chosen: Mapping[str, list[str]]) -> Notice:
    """`chosen` has what each of the form's fields holds."""
    fault, key = _fault(str(error)), str(error.path[0]) if error.path else ""
    if isinstance(error, NotRepeatsError):
        return Notice(fault, _apart_or_pooled(error.apart, [*chosen.get("pooled", []), *error.pooled]))
    if key == "type" and chosen.get("as.spread", ["values"]) != ["values"]:
        return Notice(f"{fault} The values may have a spread where their comparisons have none.", VALUES_ONLY)
    if key == "type" and "one number" in fault:
        names = [entry.removeprefix("only.") for entry in chosen if entry.startswith("only.")]
        runs = [name for name in names if name_key(name) in (COMMIT, DATE)]
        spreads = {"the runs": runs} | {
            name: [name] for name in names if name not in (*runs, *chosen["compare"])
        }
        cures = {
            f"Spread over {label}": {f"place.{name}": ["spread"] for name in own}
            for label, own in spreads.items()
            if own
        }
        return Notice(f"{fault} {_BY_KEY[key]}", cures)
    if key == "where" and fault.startswith("No row"):
        fault = "No row is left."
    return Notice(f"{fault} {_BY_KEY.get(key, _FEWER)}", _CURES.get(key, {}))


def of_table(table: Table, pooled: list[str]) -> list[Notice]:
    found = [
        Notice(
            _fault(text),
            _apart_or_pooled(FILE_LINE, [*pooled, FILE_LINE]) if f"{FILE_LINE}]`" in text else {},
        )
        for text in table.warnings
    ]
    if (
        table.pairs
        and not table.cells.filter(pl.col("of_cell").is_not_null(), pl.col("to_cell").is_not_null()).height
    ):
        fault = f"No cell has both sides, as other dimensions change with `{table.layout.along}`."
        found.append(
            Notice(f"{fault} Filter those to one value on each side, or choose another under “Compare”.")
        )
    return found


def _apart_or_pooled(apart: str, pooled: list[str]) -> dict[str, dict[str, list[str]]]:
    return {
        "Show them apart": {f"place.{apart}": [APART if apart in OF_FILES else "facet"]},
        "Pool them as repeats": {"pooled": pooled},
    }


def _fault(message: str) -> str:
    """Return what is wrong as a sentence, without the advice that follows it."""
    text = _KEY_FIRST.sub("", _ADVICE.sub("", message, count=1))
    text = _LONG_LIST.sub(r"\1 and others", text)
    for keys, words in _KEYS_IN_ERRORS.items():
        text = text.replace(keys, words)
    return text[:1].upper() + text[1:] + "." * (not text.endswith((".", "?")))
