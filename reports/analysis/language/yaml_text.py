"""YAML read as text: `9.10`, `on` and `no` stay as typed, and every key remembers its line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml

from results.formats.limits import limits
from results.formats.problems import InputError, Problem

Path = tuple[str | int, ...]

_AFTER_KEY = re.compile(r"[ \t]*:(?P<typed>[^\r\n]*?)(?=[ \t]#+(?!\S)|[\r\n]|\Z)")
_LINE_END = re.compile(r"(?:[ \t]+#.*|[ \t\r]*)$", re.MULTILINE)
_NEXT_INDENT = re.compile(r"^( *)[^\s#]", re.MULTILINE)


@dataclass(frozen=True)
class Mapping:
    data: dict[str, Any]
    lines: dict[Path, int]

    def line_of(self, path: Path) -> int:
        """Return the line of the deepest key along `path` that was written."""
        while path not in self.lines:
            path = path[:-1]
        return self.lines[path]


def load(text: str, first_line: int) -> Mapping:
    if not (typed := typed_title(text)):
        return _load(text, first_line)
    mapping = _load(text[: typed.start] + text[typed.stop :], first_line)
    return Mapping(mapping.data | {"title": text[typed].strip()}, mapping.lines)


def typed_title(text: str) -> slice | None:
    """Find a `title` that is not read as YAML: the rest of its line, unless all of that is in quotes.

    A title is prose, in which `#2`, `: ` and brackets are common. Only a `#` between spaces begins a comment.
    """
    if "title" not in text:
        return None
    with suppress(yaml.YAMLError, ValueError, OverflowError):
        events = yaml.parse(text, Loader=yaml.BaseLoader)
        key = _title_key(events)
        if key and (line := _AFTER_KEY.match(text, key.end_mark.index)):
            below = _NEXT_INDENT.search(text, line.end())
            goes_on = below and len(below[1]) > key.start_mark.column
            return None if goes_on or _is_quoted(events, text) else slice(*line.span("typed"))
    return None


def _title_key(events: Iterator[yaml.Event]) -> Any:
    """Read up to the key `title` of the outermost mapping, if that is written as lines."""
    depth, is_key = 0, True
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            if depth > limits().yaml_depth or (depth == 0 and event.flow_style):
                break
            depth += 1
        elif isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent):
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth == 1:
                if is_key and isinstance(event, yaml.ScalarEvent) and event.value == "title":
                    return event
                is_key = not is_key
    return None


def _is_quoted(events: Iterator[yaml.Event], text: str) -> bool:
    try:
        value: Any = next(events)
    except (yaml.YAMLError, ValueError, OverflowError):
        return False
    quoted = isinstance(value, yaml.ScalarEvent) and value.style in ("'", '"')
    return quoted and bool(_LINE_END.match(text, value.end_mark.index))


def _load(text: str, first_line: int) -> Mapping:
    try:
        return _Loader(yaml.parse(text, Loader=yaml.BaseLoader), first_line).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        last_line = max(text.count("\n") - 1, 0)
        line, column = (min(mark.line, last_line), mark.column + 1) if mark else (0, None)
        hint = "; put a value that starts with * or ` in quotes" if _needs_quotes(error) else ""
        raise InputError(
            Problem(f"not valid YAML: {error.problem}{hint}", first_line + line, column)
        ) from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise InputError(
            Problem("not valid YAML: it holds a character that is not text", first_line)
        ) from None


def _needs_quotes(error: yaml.MarkedYAMLError) -> bool:
    return "alias" in (error.context or "") or "'`'" in (error.problem or "")


class _Loader:
    def __init__(self, events: Iterator[yaml.Event], first_line: int) -> None:
        self._events = events
        self._first_line = first_line
        self._lines: dict[Path, int] = {(): max(first_line - 1, 1)}

    def document(self) -> Mapping:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            return Mapping({}, self._lines)
        start = next(self._events)
        if not isinstance(start, yaml.MappingStartEvent):
            raise self._error("expected lines of `key: value`", start)
        data = self._value(start, ())
        next(self._events)
        if not isinstance(extra := next(self._events), yaml.StreamEndEvent):
            raise self._error("expected one YAML document", extra)
        return Mapping(data, self._lines)

    def _value(self, event: yaml.Event, path: Path) -> Any:
        if len(path) > (deepest := limits().yaml_depth):
            raise self._error(f"nested more than {deepest} deep", event)
        if isinstance(event, yaml.ScalarEvent):
            return None if not event.style and event.value in ("", "~", "null") else self._text(event)
        if isinstance(event, yaml.SequenceStartEvent):
            items: list[Any] = []
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                self._lines[*path, len(items)] = self._line(item)
                items.append(self._value(item, (*path, len(items))))
            return items
        if isinstance(event, yaml.MappingStartEvent):
            entries: dict[str, Any] = {}
            while not isinstance(key := next(self._events), yaml.MappingEndEvent):
                if not isinstance(key, yaml.ScalarEvent):
                    raise self._error("a key must be plain text", key)
                if (name := self._text(key)) in entries:
                    raise self._error(f"`{name}` is given twice", key)
                self._lines[*path, name] = self._line(key)
                entries[name] = self._value(next(self._events), (*path, name))
            return entries
        message = (
            "YAML aliases are not read: put a pattern that starts with * in quotes, or inherit with `use`"
        )
        raise self._error(message, event)

    def _text(self, event: yaml.ScalarEvent) -> str:
        if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in event.value):
            raise self._error("an escape here stands for no character of text", event)
        return event.value

    def _line(self, event: yaml.Event) -> int:
        return self._first_line + (event.start_mark.line if event.start_mark else 0)

    def _error(self, message: str, event: yaml.Event) -> InputError:
        return InputError(Problem(message, self._line(event)))
