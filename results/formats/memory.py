"""What a dataset keeps from earlier uploads, so that later ones need no options."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from results.formats.rows import Metric, Rows, dim_column, name_key

Role = Literal["dimension", "repeat", "metric", "note", "ignore"]


@dataclass(frozen=True)
class Column:
    name: str
    role: Role


@dataclass(frozen=True)
class Memory:
    """Hints: they beat a guess, lose to an option, and are no error where a file lacks the column."""

    columns: dict[str, Column] = field(default_factory=dict)  # by name_key
    metrics: dict[str, Metric] = field(default_factory=dict)  # by name_key
    across: str | None = None
    value: str | None = None
    headers: list[str] = field(default_factory=list)  # the name_keys of the last wide file's numeric columns

    def learn(self, rows: Rows) -> "Memory":
        roles: list[tuple[list[str], Role]] = [
            (rows.ignored, "ignore"),
            (rows.notes, "note"),
            ([name for name in rows.dimensions if name not in rows.labels], "dimension"),
            ([rows.repeat] if rows.repeat else [], "repeat"),
            ([metric.name for metric in rows.metrics], "metric"),
        ]
        columns = {name_key(name): Column(name, role) for names, role in roles for name in names}
        metrics = {name_key(metric.name): metric for metric in rows.metrics}
        wide = rows.across is not None and len(rows.metrics) == 1
        headers = self.headers
        if wide and rows.across:
            headers = sorted(map(name_key, rows.frame[dim_column(rows.across)].drop_nulls().unique()))
        return Memory(
            columns=self.columns | columns,
            metrics=self.metrics | metrics,
            across=rows.across if wide else self.across,
            value=rows.metrics[0].name if wide else self.value,
            headers=headers,
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Memory":
        return cls(
            columns={key: Column(**column) for key, column in stored.get("columns", {}).items()},
            metrics={key: Metric(**metric) for key, metric in stored.get("metrics", {}).items()},
            across=stored.get("across"),
            value=stored.get("value"),
            headers=stored.get("headers", []),
        )
