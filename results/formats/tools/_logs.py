"""The text of database and load tools' logs: finding it, cleaning its lines, naming its metrics."""

import re
from collections.abc import Iterable, Iterator

from results.formats.rows import Metric
from results.formats.source import HEAD_CHARACTERS, Source

# Looser than a number, so that a damaged one is reported instead of half read or passed over.
VALUE = r"([^\s()]{1,40})"
COUNT = r"(\d{1,18})"

MEBIBYTES = {"": 2**-20, "K": 2**-10, "M": 1, "G": 2**10, "T": 2**20}  # these tools' KB is 1024 bytes
MOST_BYTES_SEARCHED = 1024 * 1024
MOST_LINES_TRIED = 50
LONGEST_SIGNATURE = 2000
MOST_ARGUMENTS = 500

_CONTROL = re.compile(r"[\x00-\x1f\x7f\ufeff]")
# What e-mail quoting, a CI runner or docker compose puts before each line.
_MARGIN = re.compile(
    r"(?:(?:>+|[\w.-]{1,60}[-_]\d{1,3} \||\[?\d{4}-\d\d-\d\dT[\d:.]{8,20}Z?\]?)(?: |$)){0,8}"
)
_FLAG = re.compile(r"--?([A-Za-z][\w-]*)(?:=(.*))?")


def clean(line: str) -> str:
    """Return the line without control characters or margin, and with single spaces."""
    if not line.isprintable():
        line = _CONTROL.sub(" ", line)
    return without_margin(" ".join(line.split()))


def without_margin(line: str) -> str:
    margin = _MARGIN.match(line)
    return line[margin.end() :] if margin else line


def clean_lines(source: Source) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, with its number. A command's continuation lines are joined."""
    return cleaned(enumerate(source.lines, 1))


def cleaned(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    continued: list[str] = []
    for number, raw in lines:
        text = clean(raw)
        if text.endswith(" \\"):
            continued.append(text[:-1])
        elif text or continued:
            yield number, "".join([*continued, text]).strip()
            continued = []


def searched_text(source: Source) -> str:
    """Return where a signature is looked for: all of a small file, and the two ends of a large one."""
    if len(source.data) <= MOST_BYTES_SEARCHED:
        return source.text
    tail = source.data[-HEAD_CHARACTERS:].decode(errors="replace")
    return source.head + "\n" + tail.replace("\r", "\n")


def has_line(source: Source, signatures: dict[str, re.Pattern[str]]) -> bool:
    """Return whether a line holds one of the keys and, once cleaned, starts with that key's pattern."""
    text = searched_text(source)
    for marker, pattern in signatures.items():
        end = 0
        for _ in range(MOST_LINES_TRIED):
            found = text.find(marker, end)
            if found < 0:
                break
            start = max(text.rfind("\n", 0, found) + 1, found - LONGEST_SIGNATURE)
            end = text.find("\n", found)
            end = len(text) if end < 0 else end
            if pattern.match(clean(text[start : min(end, found + LONGEST_SIGNATURE)])):
                return True
    return False


def stops_after_opening(source: Source, opening: str, lines: int = 2) -> bool:
    """Return whether the file opens so and stops within so many lines, which would pass for a table."""
    return source.head.lstrip().count("\n") < lines and bool(re.match(opening, source.head.lstrip()))


def echoed_arguments(text: str, program: str) -> list[str] | None:
    """Return the arguments, if the line is a shell command that runs `program`."""
    if program not in text:
        return None
    words = [word.strip("'\";") for word in text.split()]
    for index, word in enumerate(words):
        if word.rpartition("/")[2] == program:
            arguments = words[index + 1 :][:MOST_ARGUMENTS]
            # A loop's body is echoed once, but stands for several runs.
            is_command = any(map(_FLAG.fullmatch, arguments)) and "do" not in words[:index]
            return arguments if is_command else None
    return None


def flags(arguments: list[str]) -> dict[str, str]:
    """Return `--name=value` and `--name value` arguments by name; a lone `--name` is `true`."""
    found: dict[str, str] = {}
    for argument, following in zip(arguments, [*arguments[1:], "-"], strict=False):
        if match := _FLAG.fullmatch(argument):
            is_lone = following.startswith(("-", "|")) or ">" in following
            separate = "true" if is_lone else following
            found[match[1]] = separate if match[2] is None else match[2].strip("'\"")
    return found


def rate(name: str, unit: str = "1/s") -> Metric:
    return Metric(name, unit, "higher")


def latency(statistic: str, unit: str = "ms", of: str = "latency") -> Metric:
    return Metric(f"{of}_{statistic}", unit, "lower")


def percentile(rank: str) -> str:
    """Return `p99_9` for `99.900`."""
    rank = rank.replace(",", ".")
    return "p" + (rank.rstrip("0").rstrip(".") if "." in rank else rank).replace(".", "_")
