"""Reads one file: tells its format, and applies the options that all formats share."""

from results.formats.memory import Memory
from results.formats.options import ReadOptions
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tables.table import read_table
from results.formats.tools import tool_formats


def read(
    data: bytes,
    name: str = "",
    options: ReadOptions | None = None,
    memory: Memory | None = None,
    *,
    lenient: bool = False,
) -> Rows:
    """The file's rows, or an InputError that says why there are none."""
    options = options or ReadOptions()
    source = Source(name, data, options.encoding)
    for tool in tool_formats().values():
        if tool.name == options.format or (options.format is None and tool.detect(source)):
            return tool.read(source, options)
    return read_table(source, options, memory or Memory())
