"""Lines of a block, written so that they can be pasted into one."""

from typing import Any

import yaml

from reports.analysis.language.spec import Block, ChartBlock


def split_or_pool(spec: Block, apart: str, pooled: list[str]) -> str:
    """Return the line that places `apart`, and the one that takes `pooled` for repeats."""
    keys = ("series" if isinstance(spec, ChartBlock) else "cols", "facet")
    key = next((key for key in keys if key not in spec.model_fields_set), keys[0])
    return (
        f"To show them apart, {_adding(spec, key, [apart])}; to pool them, {_adding(spec, 'repeats', pooled)}"
    )


def _adding(spec: Block, key: str, names: list[str]) -> str:
    line = yaml_line(key, [*(getattr(spec, key) or []), *names])
    return f"{'change the line to' if key in spec.model_fields_set else 'add'} `{line}`"


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def yaml_line(key: str, value: Any) -> str:
    in_a_list = yaml.dump(
        [value], Dumper=_Dumper, default_flow_style=True, sort_keys=False, allow_unicode=True, width=10**9
    )
    return f"{key}: {in_a_list.strip()[1:-1]}"
