"""Passwords that a log echoes: warned about, and kept out of rows and messages."""

import re
from dataclasses import replace

import polars as pl

from results.formats.pieces import pieces
from results.formats.problems import Problem
from results.formats.rows import Rows

# Group 1 leads up to the secret. Both Python and polars run this, so it keeps to what they share.
_PATTERN = re.compile(
    r"""((?i:passw(?:or)?d["']?[ \t]{0,40}[=:][ \t]{0,3}["']?|-password[ \t]["']?|_pwd=["']?)"""
    r"|(?:mysql|mariadb)(?:[^\n,]{0,100}? --?[uh][^\n,]{0,100}?|[a-z-]{0,8}) -p"
    r"|redis-[a-z]{3,9}(?: [^\n,]{0,200}?)? -a )"
    r"""[^\s"'*`,-][^\s"'`]*"""
    r"|(://[^\s:/@]{0,100}:)[^\s/@*]{1,200}(@)"
)
_HINTS = ("assw", "ASSW", "_pwd=", "_PWD=", "://", " -p", " -a ")
_SHORT = 150_000  # characters, which Python searches in the time of a call to polars
_COLUMN = re.compile(r"(?i)[dn]:(.*[._ -])?(passw(or)?d|pwd)")


def password_line(text: str) -> int | None:
    for start, piece in pieces(text):
        if _may_have_password(piece) and (found := _PATTERN.search(piece)):
            return text.count("\n", 0, start + found.start()) + 1
    return None


def _may_have_password(text: str) -> bool:
    if len(text) < _SHORT:
        return any(hint in text for hint in _HINTS)
    cell = pl.Series([text]).str  # polars searches a large file many times faster
    return bool(cell.contains("|".join(_HINTS))[0] and cell.contains(_PATTERN.pattern)[0])


def masked(text: str) -> str:
    return _PATTERN.sub(r"\1\2***\3", text)


def guard_passwords(rows: Rows, text: str) -> Rows:
    line, columns = password_line(text), list(filter(_COLUMN.fullmatch, rows.frame.columns))
    if line is None and not columns:
        return rows
    message = (
        "the file seems to hold a password; members of the project can download the file as it is, "
        "so remove the password or change it"
    )
    frame = rows.frame.with_columns(pl.col(pl.String).str.replace_all(_PATTERN.pattern, "${1}${2}***${3}"))
    frame = frame.with_columns(pl.lit("***").alias(column) for column in columns)
    return replace(rows, frame=frame, warnings=[Problem(message, line), *rows.warnings])
