"""What an address chooses. Reading a choice also describes its field, so the form shows what was read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs, urlencode

from reports.explorer.advice import Notice
from results.formats.problems import quoted

# The fields in their rows. A name that is about one dimension is followed by a dot and that dimension.
SECTIONS = (
    ("data", "metric", "compare", "against", "as", "kind"),
    ("only", "except", "from", "to", "like", "place", "last", "pooled"),
    ("across", "summary", "plot", "show", "rank", "order", "top", "log", "title"),
)
NAMES = {name for names in SECTIONS for name in names}
LARGEST_NUMBER = 10**6


def own_query(query: str) -> str:
    """Return the part of an address's query that the explorer reads, in one order."""
    given = parse_qs(query, keep_blank_values=True)
    return urlencode([(name, given[name]) for name in sorted(given) if name.partition(".")[0] in NAMES], True)


@dataclass
class Field:
    type: str  # one, many, text or number
    name: str
    label: str
    chosen: list[str]
    options: dict[str, str] = field(default_factory=dict)
    has_guess: bool = False  # so a blank in the address is not the same as no entry
    said: str = ""  # what is chosen among many, in short
    inside: list["Field"] = field(default_factory=list)
    below: list["Field"] = field(default_factory=list)

    def described(self) -> dict[str, Any]:
        nested = {key: [each.described() for each in getattr(self, key)] for key in ("inside", "below")}
        return (
            vars(self)
            | nested
            | {"options": [*self.options.items()], "id": f"field-{self.name.encode().hex()}"}
        )


class Choices:
    def __init__(self, query: str) -> None:
        self.given = parse_qs(query, keep_blank_values=True)
        self.fields: dict[str, Field] = {}
        self.notices: list[Notice] = []

    def one(self, name: str, label: str, options: Mapping[str, str], guess: str = "") -> str:
        guess = guess if guess in options else next(iter(options))
        if (chosen := self.given.get(name, [guess])[-1]) not in options:
            if chosen:
                self.notices.append(Notice(f"“{label}” has no `{chosen}` here, so it is “{options[guess]}”."))
            chosen = guess
        self.fields[name] = Field("one", name, label, [chosen], dict(options), bool(guess))
        return chosen

    def many(self, name: str, label: str, options: Mapping[str, str], guess: Iterable[str] = ()) -> list[str]:
        """Return what is ticked. What is not among the options joins them, so that it can be unticked."""
        guess = list(guess)
        chosen = list(dict.fromkeys(filter(None, self.given.get(name, guess))))
        options = {**options, **{each: each for each in chosen if each not in options}}
        said = ", ".join(options[each] for each in chosen)
        self.fields[name] = Field("many", name, label, chosen, options, bool(guess), said)
        return chosen

    def text(self, name: str, label: str) -> str:
        text = " ".join(self.given.get(name, [""])[-1].split())
        self.fields[name] = Field("text", name, label, [text])
        return text

    def number(self, name: str, label: str, guess: int | None = None) -> int | None:
        text = self.given.get(name, [str(guess or "")])[-1].strip()
        is_valid = text.isascii() and text.isdigit() and len(text) < 10 and 0 < int(text) <= LARGEST_NUMBER
        if text and not is_valid:
            self.notices.append(
                Notice(f"“{label}” takes a whole number from 1, so {quoted([text])} is ignored.")
            )
        self.fields[name] = Field("number", name, label, [text if is_valid else ""], has_guess=bool(guess))
        return int(text) if is_valid else None

    def sections(self) -> list[list[dict[str, Any]]]:
        nested = {each.name for field in self.fields.values() for each in (*field.inside, *field.below)}
        own = [(name.partition(".")[0], field) for name, field in self.fields.items() if name not in nested]
        return [
            [field.described() for name in names for kind, field in own if kind == name] for names in SECTIONS
        ]

    def unshown(self) -> list[tuple[str, str]]:
        """Return the choices that have no field just now. The form keeps them for later."""
        return [
            (name, each) for name, values in self.given.items() if name not in self.fields for each in values
        ]
