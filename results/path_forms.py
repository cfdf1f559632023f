"""The form in which a person renames, merges or drops the parts of paths, and the patterns it stands for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from results.formats.name_patterns import NamePatterns, renamed
from results.formats.problems import InputError
from results.formats.values.natural import natural_key

MOST_VALUES = 8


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
    def patterns(self) -> list[str]:
        return renamed(self.typed, self.names | dict.fromkeys(self.dropped, ""))

    @property
    def is_edited(self) -> bool:
        return self.patterns != self.found

    @property
    def changes(self) -> list[tuple[str, str]]:
        """Return the correction that it asks for, if any. An empty pattern clears the others."""
        if any(set(name) & set("{}") for name in self.names.values()):
            raise InputError("the name of a dimension may not hold a brace")
        return [("paths", each) for each in self.patterns or [""]] if self.is_edited else []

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
            "rows": rows,
            "unmatched": [path for path in paths if not patterns.covers(path)],
        }
