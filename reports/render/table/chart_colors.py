"""One colour and shape for each config through the whole report, as chart-colors.js gives them."""

from collections.abc import Iterable
from itertools import count
from typing import Any

PALETTE = (
    *("#1f9e89", "#8a5fd0", "#c9a018", "#d6568a", "#6c7f93", "#79ab3c"),
    *("#a3683c", "#38b0d4", "#d03030", "#4456b8", "#2c7227", "#e59be0"),
)
SHAPES = ("o", "s", "^", "D")
UNNAMED = "#4a8fa3"  # for a chart's only series, which is no config


def color_indexes(figures: Iterable[list[dict[str, Any]]]) -> dict[str, int]:
    """Give each new config the first free look whose colour no other in its figure has."""
    indexes: dict[str, int] = {}
    for panels in figures:
        keys = dict.fromkeys(
            series["color"] for panel in panels for series in panel["series"] if series["color"]
        )
        hues = {indexes[key] % len(PALETTE) for key in keys if key in indexes}
        taken = set(indexes.values())
        for key in (key for key in keys if key not in indexes):
            avoided = hues if len(hues) < len(PALETTE) else set()
            indexes[key] = next(i for i in count() if i not in taken and i % len(PALETTE) not in avoided)
            taken.add(indexes[key])
            hues.add(indexes[key] % len(PALETTE))
    return indexes


def look_of(index: int | None) -> tuple[str, str]:
    if index is None:
        return UNNAMED, SHAPES[0]
    return PALETTE[index % len(PALETTE)], SHAPES[(index + index // len(PALETTE)) % len(SHAPES)]


def ink_on(hue: str) -> str:
    red, green, blue = bytes.fromhex(hue[1:7])
    return "black" if 0.3 * red + 0.59 * green + 0.11 * blue > 120 else "white"
