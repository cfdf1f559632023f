"""Two texts as a diff, and two edits of one text as one."""

from dataclasses import dataclass
from difflib import SequenceMatcher, unified_diff
from itertools import islice, pairwise

from django.utils.safestring import SafeString, mark_safe

from reports.render.prose.attached import LONGEST_DIFFED, diff_html

MOST_LINES_SHOWN = 2000
Edit = tuple[int, int, tuple[str, ...]]  # the base's lines from, up to, and what replaces them


@dataclass(frozen=True)
class TextDiff:
    lines: list[str]
    is_cut: bool

    @classmethod
    def between(cls, old: str, new: str) -> "TextDiff":
        before, after = old.splitlines(), new.splitlines()
        if max(len(before), len(after)) > LONGEST_DIFFED:
            return cls([], is_cut=before != after)
        body = islice(unified_diff(before, after, lineterm=""), 2, None)  # less the two file names
        lines = list(islice(body, MOST_LINES_SHOWN + 1))
        return cls(lines[:MOST_LINES_SHOWN], is_cut=len(lines) > MOST_LINES_SHOWN)

    def html(self) -> SafeString:
        return mark_safe(diff_html(self.lines))


def merged(base: str, mine: str, theirs: str) -> str | None:
    """Return the base with both sets of changes, or None if they touch the same lines."""
    lines, *sides = (text.split("\n") for text in (base, mine, theirs))
    if max(map(len, (lines, *sides))) > LONGEST_DIFFED:
        return None
    edits = sorted({edit for side in sides for edit in _edits(lines, side)})
    if any(first[1] >= second[0] for first, second in pairwise(edits)):
        return None
    for start, end, replacement in reversed(edits):
        lines[start:end] = replacement
    return "\n".join(lines)


def _edits(base: list[str], changed: list[str]) -> list[Edit]:
    steps = SequenceMatcher(None, base, changed).get_opcodes()
    return [
        (start, end, tuple(changed[low:high])) for step, start, end, low, high in steps if step != "equal"
    ]
