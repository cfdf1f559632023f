"""`controls`: the dimensions that get a selector above the report."""

from collections.abc import Iterator, Mapping

from reports.analysis.language.document import Document
from reports.analysis.layout import Layout
from results.formats.problems import Problem, no_such
from results.formats.rows import name_key


def unplaced_controls(document: Document, layouts: Mapping[str, Layout]) -> Iterator[Problem]:
    """Yield a problem for each control that would narrow nothing. `layouts` lacks the blocks that failed."""
    displayed = [name for name, block in document.blocks.items() if not block.hidden]
    if not layouts.keys() >= set(displayed):
        return
    placed = {name_key(name): name for block in displayed for name in layouts[block].placed}
    for control in document.front.controls:
        if name_key(control) not in placed:
            why = no_such("displayed block places a dimension", control, placed.values())
            yield Problem(f"`controls`: {why}", document.front_yaml.line_of(("controls",)))
