"""What is checked of an xlsx file's zip before openpyxl, which trusts it, may read it."""

from copy import copy
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from results.formats.archives.containers import opened_zip
from results.formats.limits import MIB, limits, size_in_words
from results.formats.memory_budget import IRREGULAR_WEIGHT, reserve
from results.formats.problems import InputError, TooLargeError

TAGS_PER_CELL = 8  # the cell, its value, and perhaps its shared string, each opened and closed
MOST_TAGS_HELD = 1_000_000

_HELD_WHOLE = ("styles.xml", "workbook.xml", "[Content_Types].xml", ".rels", "core.xml", "custom.xml")
_ENTITY = b"<!ENTITY"


def check_package(data: bytes) -> None:
    most = limits()
    with opened_zip(data) as archive:
        parts = archive.infolist()
        if len(parts) > most.files:
            raise TooLargeError(f"the workbook has more parts than the limit of {most.files:,}")
        if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
            raise InputError("the workbook is compressed in a way that xlsx does not allow")
        size, most_bytes = sum(part.file_size for part in parts), most.file_bytes // 2
        if size > most_bytes:
            raise TooLargeError(
                f"the workbook unpacks to over the limit of {size_in_words(most_bytes)}; save it as CSV"
            )
        tags = {part: _count_tags(archive, part) for part in parts}
    # Worksheets and their strings are streamed; the other parts are held as trees.
    held = sum(count for part, count in tags.items() if part.filename.endswith(_HELD_WHOLE))
    if sum(tags.values()) > most.workbook_cells * TAGS_PER_CELL or held > MOST_TAGS_HELD:
        raise TooLargeError(
            f"the workbook has more XML than the limit of {most.workbook_cells:,} cells needs; save it as CSV"
        )
    reserve(size * IRREGULAR_WEIGHT // 4)  # most of it is markup


def _count_tags(archive: ZipFile, part: ZipInfo) -> int:
    """Count a part's tags, and hold it to its declared size as it inflates."""
    longer = copy(part)
    longer.file_size += 1
    tags, size, tail = 0, 0, b""
    with archive.open(longer) as stream:
        while chunk := stream.read(MIB):
            tags, size = tags + chunk.count(b"<"), size + len(chunk)
            text = tail + chunk.replace(b"\0", b"")  # it may be UTF-16
            if _ENTITY in text:
                raise InputError("the workbook defines XML entities, which no spreadsheet program does")
            tail = text[-len(_ENTITY) :]
    if size != part.file_size:
        raise InputError("the workbook is corrupt: a part is not of the size that it states")
    return tags
