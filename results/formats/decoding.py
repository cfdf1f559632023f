"""Decodes a file, and refuses one that is not text.

chardet takes all valid UTF-8 as that. charset-normalizer does not: it reads `°C` as `Â°C`.
"""

import codecs
import re

import chardet

from results.formats.problems import InputError, NoResultsError, Problem
from results.formats.text import storable

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SNIFFED_CHARACTERS = 8192
_BLANKED = bytes.maketrans(b"\b\x1a\x1b", b"   ")  # logs have these, but chardet takes them for binary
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
    b"SQLite format 3": "an SQLite database",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file (save it as xlsx or CSV)",
}
# Python counts these as text encodings, but no file is saved in them, and some take quadratic time.
_NOT_FOR_FILES = ("punycode", "idna", "unicode-escape", "raw-unicode-escape", "undefined")
_CONTROL = re.compile("[\0-\x07\x0e-\x19\x1c-\x1f]")


def decode(data: bytes, encoding: str | None) -> tuple[str, list[Problem]]:
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise NoResultsError(f"the file is {kind}, not a table or a benchmark's output")
    warnings = []
    if encoding:
        text = _decode_as(data, encoding)
    elif data.isascii() and b"\0" not in data[:_SNIFFED_CHARACTERS]:  # UTF-16 has zeros
        text = data.decode()
    else:
        sample = data[:_SNIFFED_CHARACTERS] if data.isascii() else data
        sample = sample.translate(_BLANKED).replace(bytes(4), b"")  # and a crash leaves zeros
        encoding = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
        text = data.decode(encoding or "utf-8", "replace")
        if encoding == "Windows-1252" and not data.isascii():
            message = "the file is not UTF-8, and was read as Windows-1252; `encoding` names another"
            warnings.append(Problem(message))
    text = text.rstrip("\0\x1a")  # padding after a crash, and the DOS end-of-file mark
    head = text[:_SNIFFED_CHARACTERS]
    if len(_CONTROL.findall(head)) > max(2, len(head) // 50):
        raise NoResultsError("the file is binary, not a table or a benchmark's output")
    return text.replace("\0", "\ufffd"), warnings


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
