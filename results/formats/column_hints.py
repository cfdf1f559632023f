"""What a dataset keeps from earlier uploads, so that later ones need no options."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from results.formats.name_patterns import renamed
from results.formats.options import ReadOptions, parse_options
from results.formats.rows import Metric, Rows, dim_column, name_key

Role = Literal["dimension", "repeat", "metric", "note", "ignore"]

REMEMBERED_PATTERNS = ("paths", "extract")
MOST_TITLES = 500
LONGEST_TITLE = 300


@dataclass(frozen=True)
class Column:
    name: str
    role: Role
    is_guess: bool = False


@dataclass(frozen=True)
class ColumnHints:
    """What earlier uploads said of columns. It beats a guess, and loses to an option."""

    columns: dict[str, Column] = field(default_factory=dict)  # by name_key
    metrics: dict[str, Metric] = field(default_factory=dict)  # by name_key
    across: str | None = None
    value: str | None = None
    headers: list[str] = field(default_factory=list)  # the name_keys of the last wide file's numeric columns
    title: str | None = None
    titles: list[str] = field(default_factory=list)  # the latest values of that dimension
    # What `unit` said, by name_key. None in a report's zip, where every unit of `metrics` counts as said.
    units: dict[str, str] | None = None
    patterns: dict[str, list[str]] = field(default_factory=dict)  # of REMEMBERED_PATTERNS, by option

    def with_patterns(self, options: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        """Return read options with the remembered patterns, where they give none of their own."""
        given = {name for name, text in options if text}
        lacking = {name: texts for name, texts in self.patterns.items() if name not in given}
        return [*options, *((name, text) for name, texts in lacking.items() for text in texts)]

    def for_labels(self, options: ReadOptions) -> ReadOptions:
        """Return the options that add dimensions: a label beats a path's part, and `paths` the remembered."""
        known = parse_options(self.with_patterns([]))
        paths = renamed(options.paths or known.paths, dict.fromkeys(options.label, ""))
        if known.extract and not options.extract:
            return replace(options, paths=paths, extract=known.extract, lenient=True)
        return replace(options, paths=paths)

    def given_unit(self, key: str) -> str | None:
        """Return the unit of numbers that state none. What another file stated says nothing about them."""
        if self.units is None:
            return self.metrics[key].unit if key in self.metrics else None
        return self.units.get(key)

    def role(self, key: str) -> Role | None:
        """Return a column's role. A guess of `note` or `ignore` was about one file, and binds no other."""
        column = self.columns.get(key)
        return None if not column or (column.is_guess and column.role in ("note", "ignore")) else column.role

    def learn(self, rows: Rows) -> "ColumnHints":
        roles: list[tuple[list[str], Role]] = [
            (rows.ignored, "ignore"),
            (rows.notes, "note"),
            ([name for name in rows.dimensions if name not in rows.labels], "dimension"),
            ([rows.repeat] if rows.repeat else [], "repeat"),
            ([metric.name for metric in rows.metrics], "metric"),
        ]
        columns = {name_key(name): self._column(name, role, rows) for names, role in roles for name in names}
        metrics = {name_key(metric.name): metric for metric in rows.metrics}
        wide = rows.across is not None and len(rows.metrics) == 1
        headers = self.headers
        if wide and rows.across:
            headers = sorted(map(name_key, rows.frame[dim_column(rows.across)].drop_nulls().unique()))
        title, titles = self.title, self.titles
        if name := next(
            (name for name in rows.dimensions if name_key(name) == name_key(rows.title or "")), None
        ):
            seen = rows.frame[dim_column(name)].drop_nulls().unique(maintain_order=True)
            short = seen.filter(seen.str.len_chars() <= LONGEST_TITLE).head(MOST_TITLES)
            title, titles = name, list(dict.fromkeys([*short, *(titles if name == title else [])]))
        return ColumnHints(
            columns=self.columns | columns,
            metrics=self.metrics | metrics,
            across=rows.across if wide else self.across,
            value=rows.metrics[0].name if wide else self.value,
            headers=headers,
            title=title,
            titles=titles[:MOST_TITLES],
            units=(self.units or {})
            | {key: unit for key, unit in rows.given_units.items() if key in metrics},
            patterns=self.patterns,
        )

    def _column(self, name: str, role: Role, rows: Rows) -> Column:
        known = self.columns.get(name_key(name))
        was_chosen = known is not None and known.role == role and not known.is_guess
        return Column(name, role, is_guess=not was_chosen and name_key(name) not in rows.chosen)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "ColumnHints":
        columns = {key: Column(**column) for key, column in stored.get("columns", {}).items()}
        metrics = {key: Metric(**metric) for key, metric in stored.get("metrics", {}).items()}
        return cls(**{"units": {}, **stored, "columns": columns, "metrics": metrics})
