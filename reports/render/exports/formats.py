"""The formats of a whole report, by the suffix of their files. Each is imported only when asked for."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reports.render.exports.exported_report import ExportedReport

MEDIA_TYPES = {
    "html": "text/html; charset=utf-8",
    "blog.html": "text/html; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "md.zip": "application/zip",
    "txt": "text/plain; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
}


def exported(report: "ExportedReport", suffix: str, static: Path) -> bytes:
    """Write the report in a format. `static` is the folder of the site's style sheets and scripts."""
    from reports.render.exports import blog, cells, html_file, markdown, plain_text

    match suffix:
        case "html":
            return html_file.html_file(report, static).encode()
        case "blog.html":
            return blog.blog_html(report).encode()
        case "md":
            return markdown.lone_markdown(report).encode()
        case "md.zip":
            return markdown.markdown_zip(report)
        case "txt":
            return plain_text.report_text(report).encode()
        case "json":
            return cells.report_json(report).encode()
        case "xlsx":
            from reports.render.exports.workbook import workbook

            return workbook(report)
    raise ValueError(suffix)
