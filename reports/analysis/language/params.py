"""`$name` in a block or a title stands for a value under `params`."""

import re
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from reports.analysis.errors import BlockError
from reports.analysis.language.yaml_text import Path
from results.formats.problems import InputError, no_such

Params = dict[str, list[str] | str]

_PARAM = re.compile(
    r"\$(?P<bare>[A-Za-z_]\w*)|\$\{(?P<braced>\w+)\}|\{\{\s*(?:params\.)?(?P<prose>\w+)\s*\}\}"
)
LONGEST_VALUE = 10_000


def param_text(value: list[str] | str) -> str:
    return value if isinstance(value, str) else ", ".join(value)


def filled(value: Any, params: Params, path: Path = ()) -> Any:
    if not params:
        return value  # so a report without params can name a test `{{ x }}`
    if isinstance(value, dict):
        return {
            param_text(filled(key, params, path)): filled(item, params, (*path, key))
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [filled(item, params, (*path, index)) for index, item in enumerate(value)]
    if not isinstance(value, str):
        return value

    def lookup(match: re.Match[str]) -> list[str] | str:
        name = match["bare"] or match["braced"] or match["prose"]
        if name in params:
            return params[name]
        if match["bare"]:
            # `Outer$Inner` is a fair name for a benchmark.
            return match[0]
        raise BlockError(no_such("param", name, params), *path)

    if whole := _PARAM.fullmatch(value):
        return lookup(whole)
    lengths = accumulate(len(param_text(lookup(match))) for match in _PARAM.finditer(value))
    if any(length > LONGEST_VALUE for length in lengths):
        raise BlockError(f"with its params this value is over {LONGEST_VALUE:,} characters", *path)
    return _PARAM.sub(lambda match: param_text(lookup(match)), value)


def given_params(texts: Iterable[str], option: str) -> dict[str, str]:
    """Return the params that the uses of an option give, each as `NAME=VALUE`."""
    pairs = [text.partition("=") for text in texts]
    if not all(name and sign for name, sign, _ in pairs):
        raise InputError(f"{option} takes NAME=VALUE")
    return {name: value for name, _, value in pairs}
