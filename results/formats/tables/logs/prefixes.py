"""The time and the level that a logger puts before each line."""

import re

_TIME = r"(?:\d{4}[-/]\d\d[-/]\d\d[T ]|\d\d-\d\d )?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d| UTC)?"
_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|LOG|WARN|WARNING|ERROR|FATAL)"
_NAME = r"(?: ?\[[^\]\n]{1,60}\]| - [\w.]{1,60}(?= - ))"
_PREFIX = re.compile(
    rf"(?:\[{_TIME}\]|{_TIME}(?= )|\[ *\d+\.\d{{6}}\])"
    rf"(?:{_NAME}{{0,2}}(?: [-|])? {{1,3}}{_LEVEL}\b{_NAME}{{0,2}}(?::| +[-|](?= ))?"
    rf"|{_NAME}{{1,2}}:?)?(?: |$)"
    rf"|(?:\[(?i:{_LEVEL}) ?\]|{_LEVEL}:(?:[\w.]{{1,60}}:)?|(?:INFO|DEBUG)(?= )) ?"
)


def without_prefix(line: str) -> str:
    found = _PREFIX.match(line)
    return line[found.end() :] if found else line
