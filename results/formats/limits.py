"""How much input may ask for, as the environment sets it: see docs/settings.md. The site uses the same."""

import os
from functools import cache

from results.formats.problems import InputError

KIB, MIB = 2**10, 2**20
LARGEST_SETTING = 10**12


class Limits:
    def __init__(self) -> None:
        file_mb = whole_number("BENCHSITE_MAX_FILE_MB", 256)
        self.file_bytes = file_mb * MIB
        self.archive_bytes = whole_number("BENCHSITE_MAX_ARCHIVE_MB", 4 * file_mb) * MIB
        self.folder_bytes = whole_number("BENCHSITE_MAX_FOLDER_MB", 1024) * MIB
        self.files = whole_number("BENCHSITE_MAX_FILES", 10_000)
        self.columns = whole_number("BENCHSITE_MAX_COLUMNS", 1000)
        self.file_cells = whole_number("BENCHSITE_MAX_FILE_CELLS", 50_000_000)
        self.irregular_lines = whole_number("BENCHSITE_MAX_IRREGULAR_LINES", 2_000_000)
        self.irregular_cells = whole_number("BENCHSITE_MAX_IRREGULAR_CELLS", 20_000_000)
        self.workbook_cells = whole_number("BENCHSITE_MAX_WORKBOOK_CELLS", 5_000_000)
        self.pattern_characters = whole_number("BENCHSITE_MAX_PATTERN_CHARACTERS", 2000)
        self.report_bytes = whole_number("BENCHSITE_MAX_REPORT_KB", 1024) * KIB
        self.blocks = whole_number("BENCHSITE_MAX_BLOCKS", 1000)
        # Both are parsed by recursion, which Python bounds.
        self.yaml_depth = whole_number("BENCHSITE_MAX_YAML_DEPTH", 12, most=100)
        self.expression_depth = whole_number("BENCHSITE_MAX_EXPRESSION_DEPTH", 20, most=100)
        self.expression_parts = whole_number("BENCHSITE_MAX_EXPRESSION_PARTS", 200, most=1000)
        self.facets = whole_number("BENCHSITE_MAX_FACETS", 2000)
        self.table_cells = whole_number("BENCHSITE_MAX_TABLE_CELLS", 2_000_000)
        self.report_cells = whole_number("BENCHSITE_MAX_REPORT_CELLS", 20_000_000)


limits = cache(Limits)


def whole_number(variable: str, default: int, *, least: int = 1, most: int = LARGEST_SETTING) -> int:
    """Read an environment variable. An empty one counts as unset, since Compose passes those."""
    text = os.environ.get(variable, "").strip()
    if not text:
        return default
    if not (text.isascii() and text.isdigit() and len(text) < 20 and least <= int(text) <= most):
        span = f"{least} or more" if most == LARGEST_SETTING else f"from {least} to {most}"
        raise InputError(f"{variable} must be a whole number, {span}, not `{text}`")
    return int(text)


def size_in_words(count: int) -> str:
    for unit, name in ((MIB, "MB"), (KIB, "KB")):
        if count >= unit and count % unit == 0:
            return f"{count // unit:,} {name}"
    return f"{count:,} bytes"
