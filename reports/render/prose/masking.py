"""Masks the passwords in an attached file, for those who get it from outside the project.

Rows have a narrower rule, in `results.formats.passwords`: there a needless mask would merge two tests' names.
"""

import codecs
import re
from collections.abc import Iterator

from results.formats.archives.containers import decompressing, is_archive
from results.formats.archives.unpack import Unpacker
from results.formats.problems import InputError

_PIECE, _OVERLAP = 2**17, 2**14  # bytes; one search of a whole file would hold up the other threads
# UTF-32 first: its mark begins with that of UTF-16.
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")

# How a setting's name ends. `password_history` is no password, and `bypass` is no `pass`.
_NAME = (
    r"(?:passw(?:or)?d[123]?|passphrase|pwd|(?:require|user|root|admin|db|pg|ssh|store|key)pass|masterauth"
    r"|(?:api|access|secret|private)[_-]?key|(?<![a-z])(?:pass|pw|auth)|secret|token)"
)
_IN_EVERY_NAME = (b"pass", b"pw", b"auth", b"key", b"secret", b"token")
# Groups are atomic and not possessive, which Python gets wrong before 3.11.5.
_QUOTED = r"""(?:"(?>(?:\\.|[^"\\\r\n]){0,1000})"|'(?>(?:\\.|[^'\\\r\n]){0,1000})')"""
_CLOSED = r"""(?![^\s,;)}\]>/])"""
# A string; or up to a space, the next parameter, a closing tag, or the end of a string that the word is in.
_WORD = (
    rf"(?:{_QUOTED}{_CLOSED}|(?:{_QUOTED}|\S)"
    rf"""(?>(?:(?![;&,]\w{{1,40}}=|</|["'`]{_CLOSED})(?:{_QUOTED}|\\ |\S))*))"""
)
_LINE_START = r"^(?:\xef\xbb\xbf)?[ \t#;/|-]*+(?:(?:export|set|env|setenv|diset \w++)[ \t]++)?"
_SETTING = rf"{_LINE_START}[\w.-]{{0,60}}?{_NAME}"

# In each, the last group that matches is the secret. These are matched against the text in lower case.
_ANY_CASE = [
    # my.cnf, YAML and the like: a line of its own, where a value can have spaces. Not `A=x command -y`.
    rf"{_SETTING}(?:[ \t]*+:[ \t]|[ \t]++=|=[ \t]|=(?!.*?[ \t](?:-|\w++=)))[ \t]*+(?![\"'])([^\r\n]*\S)",
    # Anywhere: --password=x, "password": "x", ?password=x, password => 'x'
    rf"""{_NAME}(?:\\?["']\]?)?[ \t]*+(?::=|=>|[=:](?!:))[ \t]*+({_WORD})""",
    # redis.conf, SHOW VARIABLES, HammerDB, .netrc
    rf"{_SETTING}[ \t|]++(?![=:])({_QUOTED}|\S++)[ \t|]*+(?:#|\r?$)",
    rf"login[ \t]++\S++[ \t]++password[ \t]++({_WORD})",
    rf"(?:requirepass|masterauth)[ \t]++(?![=:])({_WORD})",
    rf"""(?<![\w-])--?[\w.-]{{0,60}}?{_NAME}(?:["'],)?(?>(?:[ \t]|\\\r?\n)+)(?![-=:])({_WORD})""",
    # SQL
    rf"identified\s++(?:(?:with|via)\s++\S++\s++)?(?:by|as|using)\s++({_QUOTED})",
    rf"password(?:\s?\([ \t]*+|[ \t]++(?:for \S++[ \t]*+=[ \t]*+)?)({_QUOTED})",
    # XML, a variable in Kubernetes, and a YAML block
    rf"{_NAME}>\s*+(<!\[cdata\[.{{0,1000}}?\]\]>|[^<\r\n]{{1,1000}}+)\s*+</",
    rf"""{_NAME}["']?(?:>([^<\r\n]{{1,1000}}+)</"""
    rf"""|,?\s++["']?value["']?[ \t]*+[=:][ \t]*+({_QUOTED}|[^\r\n]++))""",
    rf"{_NAME}:[ \t]*+[|>][+-]?\r?\n([ \t]++)([^\r\n]*+(?>(?:\r?\n\1[^\r\n]*+)*))",
    # URLs, Go's and Oracle's connection strings, and .pgpass
    r"""://[^\s:/@"]{0,100}+:(?!\d++[/,"])([^\s"]{1,200})@""",
    r"""(?<=\w):([^\s:"]{1,200}?)@(?:tcp|unix)\(""",
    r"""(?:sqlplus|userid=)[^\r\n/]{0,100}+/([^\s@]++)""",
    r"^[\w.*/-]++:(?:\d{4,5}|\*):[\w.*-]++:[a-z_*][\w.@-]*+:([^\r\n]++)",
    r"""authorization["']?[ \t]*+[=:][ \t]*+["']?\w++[ \t]++([^\s"']++)""",
    r"private key-----\s*+((?>(?:[^-]++|-(?!----))+))",
]
# Options whose meaning depends on the program: to mysql, -P is the port.
_OPTIONS = {
    "mysql|mariadb|xtrabackup": "-p",
    "mongo|sshpass|tpcc_|mydumper|myloader|cqlsh|docker login": "-p *+",
    "redis-|valkey-|keydb-|memtier_": "(?:-a|--authenticate)[ =]++",
    "sqlcmd|bcp ": "-P *+",
    "curl": r"""(?:-u|--user)[ =]?["']?[^\s:]{1,100}+:""",
}
_EXACT_CASE = [
    rf"""(?:{programs})(?:(?!{programs})[^\r\n|]|\\\r?\n)*?(?<=[\s"']){option}(?!["'],|-)({_WORD})"""
    for programs, option in _OPTIONS.items()
]
# `mysql_native_password=ON`, `(using password: YES)` and `ms per token: 12.5` say nothing secret.
_SWITCH = re.compile(rb"""(?:on|off|yes|no|true|false|null|none|""|''|[|{\[])[,;)]?""")
_FIGURE = re.compile(rb"(?:\d{1,3}|\d+\.\d+)(?:[mun]?s|%)?(?:[\s,;}]|$)")
_COUNTED = re.compile(rb"""(?:\bpass|token)["']?[ \t=:|]+$""")


def masked_file(data: bytes) -> bytes | None:
    """Return the file with `***` for each password; None for an archive that has or may have one."""
    if not _is_packed(data):
        return _masked_if_text(data)
    unpacker = Unpacker(several=False, keeps_all=True)
    try:
        unpacker.add("", data)
    except InputError:
        return None
    is_clean = all(not _is_packed(each) and _masked_if_text(each) == each for each in unpacker.files.values())
    return data if is_clean else None


def masked_text(text: bytes) -> bytes:
    """Mask the passwords in text of any encoding that extends ASCII, keeping every line's number."""
    spans: list[list[int]] = []
    for start, end in sorted(_secrets(text)):
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], re.sub(rb"[^\r\n]+", b"***", text[start:end])]
        done = end
    return b"".join([*pieces, text[done:]])


def _is_packed(data: bytes) -> bool:
    return bool(decompressing(data)) or is_archive(data, "")


def _masked_if_text(data: bytes) -> bytes:
    for encoding in _WIDE_ENCODINGS:
        if data.startswith(codecs.BOM_UTF8.decode().encode(encoding)):
            text = data.decode(encoding, "replace").encode()
            return data if (masked := masked_text(text)) == text else masked.decode().encode(encoding)
    # As git tells them apart.
    return data if b"\0" in data[:8000] else masked_text(data)


def _secrets(text: bytes) -> Iterator[tuple[int, int]]:
    lower = text.lower()
    for found in _matches(text, lower):
        start, end = found.span(found.lastindex or 0)
        is_quoted = end - start > 2 and text[start] == text[end - 1] and text[start] in b"\"'"
        if not _is_harmless(lower[max(start - 40, 0) : start], lower[start:end]):
            yield start + is_quoted, end - is_quoted


def _matches(text: bytes, lower: bytes) -> Iterator[re.Match[bytes]]:
    for start in range(0, len(text), _PIECE):
        end = start + _PIECE + _OVERLAP
        has_names = any(part in lower[start:end] for part in _IN_EVERY_NAME)
        for patterns, searched in ((_ANY_CASE, lower), (_EXACT_CASE, text)):
            for pattern in patterns:
                if has_names or _NAME not in pattern:  # those take most of the time
                    yield from re.compile(pattern.encode(), re.MULTILINE).finditer(searched, start, end)


def _is_harmless(before: bytes, value: bytes) -> bool:
    is_figure = _COUNTED.search(before) and _FIGURE.match(value)
    return bool(_SWITCH.fullmatch(value) or is_figure or before.endswith(b"--- pass: "))  # Go's tests
