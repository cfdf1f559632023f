"""The ways of reading a dataset that its overview has found: results, other files, and samples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reports.analysis.data import FILE_LINE
from reports.analysis.language.document import parse
from reports.analysis.layout import all_names
from reports.analysis.overview.markdown import Keys, slug
from results.formats.name_patterns import NamePatterns
from results.formats.rows import TIME, Metric

READING_KEYS = ("paths", "split", "derive")
METRICS_NAMED = 3


class File(NamedTuple):
    id: int
    name: str
    format: str
    has_results: bool
    has_samples: bool


@dataclass
class Reading:
    name: str
    label: str
    keys: Keys  # of a block that reads these rows
    is_samples: bool
    uploads: list[int]
    blocks: list[Keys] = field(default_factory=list)  # the overview's that read them, tables first


def readings(overview: str, files: Sequence[File]) -> list[Reading]:
    """Return them, the overview's first table's first. The last ones read every file as it is."""
    every = parse(overview).blocks.values()
    written = [block for block in every if block.kind != "facts" and FILE_LINE not in block.spec.where]
    grouped: dict[tuple[str, bool], list[Keys]] = {}
    for block in sorted(written, key=lambda block: block.kind != "table"):
        keys = block.spec.model_dump(by_alias=True, exclude_defaults=True) | {"kind": block.kind}
        grouped.setdefault((repr(_own(keys)), TIME in all_names(block.spec)), []).append(keys)
    found: list[Reading] = []

    def add(keys: Keys, is_samples: bool, blocks: list[Keys], label: str = "") -> None:
        patterns = NamePatterns("paths", keys["paths"], over_paths=True) if "paths" in keys else None
        own = [file for file in files if not patterns or patterns.parts(file.name) is not None]
        # A column that is called `time` makes no samples.
        is_samples &= any(file.has_samples for file in own)
        is_known = any((each.keys, each.is_samples) == (keys, is_samples) for each in found)
        if is_known or not (is_samples or any(file.has_results for file in own)):
            return
        metrics = list(dict.fromkeys(name for block in blocks for name in block.get("metrics", [])))
        name = (slug(Metric(metrics[0])) if metrics else "all") + "-over-time" * is_samples
        if any(each.name == name for each in found):
            name, label = f"{name}-{len(found)}", label or f"{_in_short(metrics)} in other files"
        tools = {file.format for file in own if file.has_samples}
        kind = "Results" if not is_samples else f"{min(tools)} over time" if len(tools) == 1 else "Over time"
        label = f"{kind}: {label or _in_short(metrics)}"
        found.append(Reading(name, label, keys, is_samples, [file.id for file in own], blocks))

    for (text, is_samples), blocks in grouped.items():
        if not is_samples:
            add(_own(blocks[0]), False, blocks)
        both = [*grouped.get((text, True), []), *grouped.get((text, False), [])]
        add(_own(blocks[0]), True, sorted(both, key=lambda block: block["kind"] != "table"))
    for is_samples in (False, True):
        add({}, is_samples, [], "every file, as it was uploaded")
    return found


def _own(keys: Keys) -> dict[str, Any]:
    return {key: keys[key] for key in READING_KEYS if keys.get(key)}


def _in_short(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(names[:METRICS_NAMED]) + ", …" * (len(names) > METRICS_NAMED)
