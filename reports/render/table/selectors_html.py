"""The selectors as a form, for the page and the HTML file."""

from collections.abc import Iterable
from html import escape

from reports.analysis.short_names import shortened
from reports.render.table.selectors import MOST_LISTED, PREFIX, Picks, Selector


def selectors_form(selectors: list[Selector], picks: Picks, kept: Iterable[tuple[str, str]] = ()) -> str:
    """Write the form. Without JavaScript it is sent, with the rest of the address that is `kept`."""
    if not selectors:
        return ""
    menus = "".join(_menu(each, dict(picks).get(each.name, ())) for each in selectors)
    return (
        f'<form class="selectors" aria-label="Selectors" autocomplete="off">{menus}{hidden_fields(kept)}'
        "<noscript><button>Apply</button></noscript></form>"
    )


def hidden_fields(fields: Iterable[tuple[str, str]]) -> str:
    return "".join(
        f'<input type="hidden" name="{escape(name)}" value="{escape(value)}">' for name, value in fields
    )


def _menu(selector: Selector, picked: tuple[str, ...]) -> str:
    name, chosen = escape(selector.name), set(picked)
    listed = dict.fromkeys([*selector.values[:MOST_LISTED], *picked])
    labels = dict(zip(listed, shortened([*listed], across=False).names, strict=True))
    boxes = "".join(
        f'<label title="{escape(value)}"><input type="checkbox" name="{PREFIX}{name}" value="{escape(value)}"'
        f"{' checked' * (value in chosen)}> {escape(label)}</label>"
        for value, label in labels.items()
    )
    more = len(selector.values) - len(listed)
    said = escape(", ".join(labels[value] for value in picked)) or "all"
    return (
        f'<details class="selector" name="selector" data-name="{name}" '
        f'data-blocks="{escape(" ".join(sorted(selector.blocks)))}">'
        f'<summary class="button">{name} <b>{said}</b></summary>'
        f'<div role="group" aria-label="{name}"><button type="button" class="plain">All</button>{boxes}'
        f"{f'<span class=quiet>and {more:,} more</span>' if more else ''}</div></details>"
    )
