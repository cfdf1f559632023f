"""Read options as YAML or JSON gives them, turned into the pairs of a query string."""

from collections.abc import Mapping
from typing import Any

from results.formats.problems import InputError


def option_pairs(mapping: Mapping[str, Any]) -> list[tuple[str, str]]:
    pairs = []
    for name, given in mapping.items():
        for item in given if isinstance(given, list) else [given]:
            if isinstance(item, dict):
                pairs += [(name, f"{key}={_text(name, value)}") for key, value in item.items()]
            else:
                pairs.append((name, _text(name, item)))
    return pairs


def _text(option: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"`{option}` takes text, a list of texts, or names with a text each")
    return str(value)
