"""Tables as aligned text, for terminals, email and bug reports."""

from wcwidth import wcswidth

from reports.analysis.table import Table
from reports.render.table import caption
from reports.render.table.sheets import Sheet, Sheets
from results.formats.output import terminal_text

GAP = "  "


def table_text(table: Table) -> str:
    """Write a table with its title, caption, tally and marks. Control characters are spelled out."""
    sheets = Sheets(table)
    panels = [panel_lines(sheet) for sheet in sheets.panels]
    parts = [heading_lines(table), *panels, [terminal_text(sheets.key_text("   "))]]
    return "\n\n".join("\n".join(lines) for lines in parts if any(lines))


def heading_lines(table: Table) -> list[str]:
    lines = [
        table.title,
        caption.tally(table),
        caption.caption(table),
        *(f"- {finding}" for finding in caption.findings(table)),
        *(f"Warning: {warning}" for warning in table.warnings),
    ]
    return [terminal_text(line) for line in lines if line]


def panel_lines(sheet: Sheet) -> list[str]:
    labels = len(sheet.corner)
    header = [[terminal_text(text) for text in line] for line in sheet.header_rows()]
    # Marks hang to the right, so that the digits line up.
    hang = [max(len("".join(row.entries[i].marks)) for row in sheet.rows) for i in range(len(sheet.columns))]
    body = [
        [
            *map(terminal_text, row.labels),
            *(
                entry.marked.ljust(len(entry.text) + bool(room) + room)
                for entry, room in zip(row.entries, hang, strict=True)
            ),
        ]
        for row in sheet.rows
    ]
    widths = [max(map(width_of, column)) for column in zip(*header, *body, strict=True)]

    def line(texts: list[str], flush_left: int = labels) -> str:
        cells = (padded(text, widths[i], right=i >= flush_left) for i, text in enumerate(texts))
        return GAP.join(cells).rstrip()

    rule = line(["-" * width for width in widths])
    lines = [terminal_text(sheet.title)] if sheet.title else []
    lines += [*(line(texts, len(texts)) for texts in header[:-1]), line(header[-1]), rule]
    for index, (row, texts) in enumerate(zip(sheet.rows, body, strict=True)):
        if index and row.is_summary != sheet.rows[index - 1].is_summary:
            lines.append(rule)
        lines.append(line(texts))
    return lines


def padded(text: str, width: int, *, right: bool = False) -> str:
    room = " " * (width - width_of(text))
    return room + text if right else text + room


def width_of(text: str) -> int:
    """Return the text's width in a terminal's columns."""
    return len(text) if text.isascii() else max(wcswidth(text), 0)


def xml_text(text: str) -> str:
    """Replace what XML cannot hold: most control characters, and two others."""
    return terminal_text(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
