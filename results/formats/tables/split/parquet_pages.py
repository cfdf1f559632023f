"""What is checked of a Parquet file before polars, which trusts it, may read it."""

from collections.abc import Iterator
from io import SEEK_CUR, BytesIO
from typing import Any

from results.formats.limits import limits, size_in_words
from results.formats.memory_budget import reserve
from results.formats.problems import TooLargeError
from results.formats.sheet import check_width

MAGIC = b"PAR1"
MOST_FIELDS = 2_000_000  # in the footer and the pages' headers

# Fields by their numbers in parquet.thrift.
_ROWS, _ROW_GROUPS = 3, 4  # of the footer; a row group has _ROWS too
_CHUNKS, _CHUNK_DETAILS = 1, 3
_CHUNK_BYTES, _FIRST_PAGE, _DICTIONARY = 7, 9, 11
_UNPACKED, _PACKED, _VALUES = 2, 3, 1
_PAGE_ENCODINGS = {5: 2, 7: 2, 8: 4}  # where each kind of page has its details, and they its encoding
_DICTIONARY_PAGE = 7
_SHARED_PREFIXES = 7  # an encoding in which each value may be as long as its page


def check_pages(data: bytes) -> None:
    """Hold the file to the limits by its footer and its pages' headers. Nothing is decompressed."""
    thrift, most = _Thrift(data), limits().file_bytes
    footer = thrift.struct_at(len(data) - 8 - int.from_bytes(data[-8:-4], "little"))
    groups, size, cells = footer[_ROW_GROUPS], 0, 0
    if sum(group[_ROWS] for group in groups) != footer[_ROWS]:
        raise ValueError("the numbers of rows differ")
    for group in groups:
        check_width(len(group[_CHUNKS]), footer[_ROWS])
        for page in (page for chunk in group[_CHUNKS] for page in thrift.pages(chunk[_CHUNK_DETAILS])):
            for kind in _PAGE_ENCODINGS.keys() & page.keys():
                values, encoding = page[kind][_VALUES], page[kind][_PAGE_ENCODINGS[kind]]
                size += page[_UNPACKED] * (values if encoding == _SHARED_PREFIXES else 1)
                cells += values * (kind != _DICTIONARY_PAGE)
    check_width(1, cells)
    if size > most:
        raise TooLargeError(f"the Parquet file unpacks to over the limit of {size_in_words(most)}")
    reserve(size)


class _Thrift:
    """Reads Thrift's compact protocol. A struct is a dict by its fields' numbers; numbers lose their sign."""

    def __init__(self, data: bytes) -> None:
        self._stream, self._left = BytesIO(data), MOST_FIELDS

    def pages(self, chunk: dict[int, Any]) -> Iterator[dict[int, Any]]:
        """Yield the headers of a column's pages, whose sizes count, whatever the footer says."""
        start = at = chunk.get(_DICTIONARY) or chunk[_FIRST_PAGE]
        while at < start + chunk[_CHUNK_BYTES]:
            page = self.struct_at(at)
            at = self._stream.tell() + page[_PACKED]
            yield page

    def struct_at(self, position: int) -> dict[int, Any]:
        self._stream.seek(position)
        fields, number = {}, 0
        while byte := self._stream.read(1)[0]:
            number = number + (byte >> 4) if byte >> 4 else self._unsigned() >> 1
            fields[number] = self._value(byte & 15)
        return fields

    def _value(self, kind: int) -> Any:
        self._left -= 1
        if self._left < 0:
            raise TooLargeError("the Parquet file has too many pages; save it with larger row groups")
        match kind:
            case 1 | 2:  # true, false
                return kind == 1
            case 3 | 7 | 8:  # a byte, a double or a text, which are passed over
                return self._stream.seek({3: 1, 7: 8}.get(kind) or self._unsigned(), SEEK_CUR)
            case 4 | 5 | 6:
                return self._unsigned() >> 1
            case 9:  # a list, in which true and false take a byte
                byte = self._stream.read(1)[0]
                count = self._unsigned() if byte >> 4 == 15 else byte >> 4
                return [self._value(max(byte & 15, 3)) for _ in range(count)]
            case 12:
                return self.struct_at(self._stream.tell())
        raise ValueError(f"no type {kind}")

    def _unsigned(self) -> int:
        number = 0
        for shift in range(0, 70, 7):
            byte = self._stream.read(1)[0]
            number |= (byte & 127) << shift
            if byte < 128:
                break
        return number
