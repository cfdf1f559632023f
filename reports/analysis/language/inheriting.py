"""`use`: a block starts from another's keys, and `null` removes one."""

from functools import cache
from typing import Any

from reports.analysis.language.spec import BLOCK_KINDS, keys_of
from reports.analysis.language.text_limits import BlockAllowance
from reports.analysis.language.yaml_text import Mapping, Path
from results.formats.problems import InputError, Problem, no_such

NEVER_INHERITED = ("id", "title", "hidden")
NULL_REMOVES_AN_ENTRY = ("group", "derive", "check", "order", "top", "rename")
MERGED_WHEN_INHERITED = ("where", *NULL_REMOVES_AN_ENTRY)  # in `where`, null asks for rows without a value


def without_removals(kind: str, own: Mapping) -> Mapping:
    """Return the keys that a block sets, so that they can be checked before any are inherited."""
    if own.data.get("use") is None:
        return own
    unknown = {key: value for key, value in own.data.items() if key not in inheritable(kind)}
    return Mapping(_overridden({}, own.data) | unknown, own.lines)


def with_inherited(
    block_id: str, written: dict[str, tuple[str, Mapping]], allowance: BlockAllowance
) -> Mapping:
    kind, own = written[block_id]
    data: dict[str, Any] = {}
    lines: dict[Path, int] = {}
    for parent_kind, parent in reversed(_ancestors(block_id, written, allowance)):
        # A table's summary is extra rows, but a chart's replaces its points.
        keys = inheritable(kind) - ({"summary"} if parent_kind != kind else set())
        data = _overridden(data, {key: value for key, value in parent.data.items() if key in keys})
        lines |= parent.lines
    for key in NULL_REMOVES_AN_ENTRY:
        for name, entry in (own.data.get(key) or {}).items():
            if entry is None and name not in (inherited := data.get(key, {})):
                message = no_such(f"inherited `{key}` entry", name, inherited)
                raise InputError(Problem(message, own.line_of((key, name))))
    return Mapping(_overridden(data, own.data), lines | own.lines)


def _ancestors(
    block_id: str, written: dict[str, tuple[str, Mapping]], allowance: BlockAllowance
) -> list[tuple[str, Mapping]]:
    """Return the blocks that a block uses, the nearest first."""
    own = child = written[block_id][1]
    ancestry = [block_id]
    while (parent_id := child.data.get("use")) is not None:
        line = child.line_of(("use",))
        if parent_id not in written:
            raise InputError(Problem(no_such("block", parent_id, written), line))
        if parent_id in ancestry:
            raise InputError(Problem(f"`{parent_id}` ends up using itself", line))
        ancestry.append(parent_id)
        child = written[parent_id][1]
        allowance.spend(child.data, own.line_of(("use",)))
    return [written[each] for each in ancestry[1:]]


@cache
def inheritable(kind: str) -> frozenset[str]:
    return frozenset(keys_of(BLOCK_KINDS[kind])).difference(NEVER_INHERITED)


def _overridden(inherited: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    keys = inherited | own
    for key in MERGED_WHEN_INHERITED:
        if isinstance(own.get(key), dict):
            entries = inherited.get(key, {}) | own[key]
            keys[key] = _without_nulls(entries) if key in NULL_REMOVES_AN_ENTRY else entries
    return _without_nulls(keys)


def _without_nulls(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}
