"""The form in which a person renames, merges or drops the parts of paths, and the patterns it stands for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from results.formats.name_patterns import NamePatterns, renamed
from results.formats.problems import InputError
from results.formats.values.natural import natural_key

MOST_VALUES = 8
RUN = "run"


@dataclass(frozen=True)
class PartRow:
    name: str
    typed: str
    is_dropped: bool
    values: list[str]
    more: int


@dataclass(frozen=True)
class PathsForm:
    found: list[str]  # the patterns that the form began with
    typed: list[str]
    names: dict[str, str] = field(default_factory=dict)  # what was typed for each part
    dropped: frozenset[str] = frozenset()

    @classmethod
    def of(cls, found: list[str]) -> "PathsForm":
        return cls(found, found)

    @classmethod
    def posted(cls, form: Mapping[str, str]) -> "PathsForm":
        found, typed = (
            [line for line in form.get(name, "").splitlines() if line.strip()]
            for name in ("found", "patterns")
        )
        names = {key.removeprefix("part."): text for key, text in form.items() if key.startswith("part.")}
        return cls(found, typed, names, frozenset(name for name in names if f"drop.{name}" in form))

    @property
    def is_edited(self) -> bool:
        return renamed(self.typed, self._new_names) != self.found

    @property
    def _new_names(self) -> dict[str, str]:
        return self.names | dict.fromkeys(self.dropped, "")

    def changes(self, paths: Sequence[str]) -> list[tuple[str, str]]:
        """Return the correction that it asks for, if any. An empty pattern clears the others."""
        if not self.is_edited:
            return []
        if any(set(name) & set("{}") for name in self.names.values()):
            raise InputError("the name of a dimension may not hold a brace")
        names = self._new_names | dict.fromkeys(self._pooled(paths), RUN)
        return [("paths", each) for each in renamed(self.typed, names) or [""]]

    def _pooled(self, paths: Sequence[str]) -> set[str]:
        """Return the dropped parts that alone tell some files apart, which are then to be repeats."""
        values = defaultdict[tuple[object, ...], set[str]](set)
        for parts in filter(
            None, map(NamePatterns("paths", self.typed).parts, paths if self.dropped else [])
        ):
            kept = [pair for pair in parts.items() if pair[0] not in self.dropped]
            for name in self.dropped & parts.keys() - {RUN}:
                values[name, *kept].add(parts[name])
        return {str(key[0]) for key, seen in values.items() if len(seen) > 1}

    def described(self, paths: Sequence[str]) -> dict[str, object]:
        """Return what the template shows: each part with its values, and the paths that no pattern covers."""
        try:
            patterns = NamePatterns("paths", self.typed)
        except InputError as error:
            return {"form": self, "error": error}
        found = [patterns.parts(path) or {} for path in paths]
        rows = []
        for name in patterns.names:
            values = sorted({parts[name] for parts in found if name in parts}, key=natural_key)
            more = max(len(values) - MOST_VALUES, 0)
            rows.append(
                PartRow(name, self.names.get(name, name), name in self.dropped, values[:MOST_VALUES], more)
            )
        return {
            "form": self,
            "pooled": sorted(self._pooled(paths)),
            "rows": rows,
            "unmatched": [path for path in paths if not patterns.covers(path)],
        }
