"""Bytes to text: tells the encoding, and refuses what is not text."""

import codecs
import re

from results.formats.problems import InputError, NoResultsError, Problem
from results.formats.text import storable

_SNIFFED_BYTES = 8192
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SIGNATURES = {
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF87a": "a GIF image",
    b"GIF89a": "a GIF image",
    b"%PDF-": "a PDF document",
    b"PK\x03\x04": "a zip archive",
    b"\x1f\x8b": "a gzip archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a zstd archive",
    b"\x7fELF": "a program",
    b"PAR1\x15": "a Parquet file",
    b"SQLite format 3": "an SQLite database",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file (save it as xlsx or CSV)",
}
# Python counts these as text encodings, but no file is saved in them, and some take quadratic time.
_NOT_FOR_FILES = ("punycode", "idna", "unicode-escape", "raw-unicode-escape", "undefined")
_CONTROL = re.compile("[\0-\x07\x0e-\x19\x1c-\x1f]")
_FALLBACK = "benchsite-cp1252"


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_FALLBACK, _as_cp1252)


def decode(data: bytes, encoding: str | None) -> tuple[str, list[Problem]]:
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise NoResultsError(f"the file is {kind}, not a table or a benchmark's output")
    warnings = []
    if encoding:
        text = _decode_as(data, encoding)
    elif wide := _wide_encoding(data):
        text = data.decode(wide, "replace")
    else:
        try:
            text = data.decode()
        except UnicodeDecodeError as error:
            text = data.decode("utf-8", _FALLBACK)
            message = "the file is not UTF-8, and was read as Windows-1252; `encoding` names another"
            warnings.append(Problem(message, data.count(b"\n", 0, error.start) + 1))
    text = text.rstrip("\0\x1a")  # padding after a crash, and the DOS end-of-file mark
    head = text[:_SNIFFED_BYTES]
    if len(_CONTROL.findall(head)) > max(2, len(head) // 50):
        raise NoResultsError("the file is binary, not a table or a benchmark's output")
    return text.replace("\0", "\ufffd"), warnings


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:_SNIFFED_BYTES:2], data[1:_SNIFFED_BYTES:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) * 2 > len(high) and low.count(0) * 10 < len(low):
            return encoding
    return None


def _decode_as(data: bytes, encoding: str) -> str:
    try:
        if codecs.lookup(encoding).name in _NOT_FOR_FILES:
            raise LookupError(encoding)
        return storable(data.decode(encoding))
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(Problem(f"the file is not in the `encoding` given, {encoding}", line)) from None
    except (LookupError, ValueError):
        raise InputError(f"no encoding `{encoding}`; try `utf-8`, `utf-16` or `cp1252`") from None
