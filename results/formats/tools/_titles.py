"""The titles that people put over a tool's runs, which say what the tool does not: `## nginx`, `Before:`."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from results.formats.source import Source
from results.formats.values.name_kinds import is_repeat_header

TITLE = "title"

# Markdown's headings have the levels 1 to 6, and these follow them.
_SUMMARY, _ABOVE_FENCE, _BANNER, _CAPTION = range(7, 11)
_ONLY_PEOPLES = range(2, _BANNER)  # tools print lines like the others, so those must be over each like result
_LONGEST = 200
_MARKS = tuple("=*#/-<")

_HEADING = re.compile(r"(#{2,6}|#(?! \d|.*: )) (\S.*)")
_FORMS = {
    _SUMMARY: re.compile(r"(?:<details> ?)?<summary>(.+)</summary>"),
    _BANNER: re.compile(r"(?:[=*#/-]{2,}+ ?(?=.*[=*#/-]{2}$)|// )(.*[^=*#/ -])[=*#/ -]*"),
}
_SHORT = re.compile(r"[^:(`<>]{1,60}:?")
_CLOCK = re.compile(r"\d:\d\d:\d\d")
_MARKUP = re.compile(r"</?\w{1,10}>|\*\*|`")
_NUMBERED = re.compile(r"(?i)\b([a-z]+[ _#-]{0,2}\d+)(?: ?(?:/|of) ?\d+)?\b(?!\.\d)")
_COUNTED = re.compile(r"(?i)\b(?:first|second|third|\d+(?:st|nd|rd|th)) run\b|^[1-9]\d?$")


def telling_titles(source: Source, results: Sequence[tuple[Hashable, int | None]]) -> list[str | None]:
    """Return each result's title, given its key and line. Only levels that tell like keys apart are kept."""
    keys = [key for key, _ in results]
    if len(set(keys)) == len(keys):
        return [None] * len(keys)
    starts, sections = _sections(source)
    above = [sections[bisect_right(starts, line or 0) - 1] for _, line in results]
    telling = []
    for level in sorted({level for titles in above for level in titles}):
        found: dict[Hashable, set[str | None]] = defaultdict(set)
        for key, titles in zip(keys, above, strict=True):
            found[key].add(titles.get(level) or None)
        if any(len(each) > 1 and (level in _ONLY_PEOPLES or None not in each) for each in found.values()):
            telling.append(level)
            keys = [(key, titles.get(level)) for key, titles in zip(keys, above, strict=True)]
    return [" / ".join(filter(None, map(titles.get, telling))) or None for titles in above]


def _sections(source: Source) -> tuple[list[int], list[dict[int, str]]]:
    """Return the lines of the titles, and from each on the titles that hold, by level."""
    starts, sections = [0], [dict[int, str]()]
    for number, level, title in _titles(source):
        if not _CLOCK.search(title):
            outer = {at: each for at, each in sections[-1].items() if at < level}
            starts.append(number)
            sections.append(outer | {level: _without_repeat(_MARKUP.sub("", title))})
    return starts, sections


def _titles(source: Source) -> Iterator[tuple[int, int, str]]:
    """Yield each title's line, level and text."""
    is_fenced, follows_gap, plain = False, True, ""  # `plain` is the last line of text, unless it is a title
    for number, text in _lines(source):
        found = _marked(text, is_fenced=is_fenced)
        if text.startswith("```"):
            is_fenced = not is_fenced
            if is_fenced and _SHORT.fullmatch(plain):
                yield number, _ABOVE_FENCE, plain
        elif found:
            yield number, *found
        elif follows_gap and text.endswith(":") and _SHORT.fullmatch(text):
            yield number, _CAPTION, text
        plain = "" if found else text or plain
        follows_gap = not text or text.startswith("```")


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    """Yield the lines, but only the last of like ones that are neither titles nor fences."""
    shapes = source.shapes
    for lines in shapes.stretches():
        last = shapes.line(lines[-1]).strip()
        for number in lines if last.startswith((*_MARKS, "`")) or last.endswith(":") else lines[-1:]:
            yield int(number), " ".join(shapes.line(number).split())


def _marked(text: str, *, is_fenced: bool) -> tuple[int, str] | None:
    if len(text) > _LONGEST or not text.startswith(_MARKS):
        return None
    for level, form in _FORMS.items():
        if found := form.fullmatch(text):
            return level, found[1]
    found = _HEADING.fullmatch(text)
    return (_BANNER if is_fenced else len(found[1]), found[2]) if found else None


def _without_repeat(title: str) -> str:
    """Return `nginx` for `nginx, run 2 of 3`."""
    title = _NUMBERED.sub(lambda found: "" if is_repeat_header(found[1]) else found[0], title)
    return _COUNTED.sub("", title).replace("()", "").strip(" ,:").rstrip(" -")
