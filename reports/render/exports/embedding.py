"""Pictures and attachments inside the document, so that it asks no server for them."""

from base64 import b64encode
from collections.abc import Callable
from html import escape

from markdown_it.token import Token

from reports.render.exports.exported_report import Chart, ExportedReport
from reports.render.prose.attached import Attached, linked_names
from reports.render.prose.media_types import OTHER, media_type


def data_url(data: bytes, kind: str | None = None) -> str:
    return f"data:{(kind or media_type(data)).replace(' ', '')};base64,{b64encode(data).decode()}"


def picture_text(panels: list[Chart]) -> str:
    """Describe a chart for those who cannot see it."""
    if not panels:
        return "An empty chart"
    measures = ", ".join(dict.fromkeys(panel["y"]["title"] or "values" for panel in panels))
    first = panels[0]
    if first["type"] == "cdf":
        return f"Cumulative distribution of {', '.join(dict.fromkeys(each['x']['title'] for each in panels))}"
    kind = "Stacked bar" if first["stack"] else first["type"].capitalize()
    return f"{kind} chart of {measures} by {first['x']['title']}".removesuffix(" by ")


def picture_html(report: ExportedReport, block: str, suffix: str, attributes: str) -> str:
    from reports.render.exports.pictures import picture

    source = data_url(picture(report, block, suffix))
    return f'<img {attributes} src="{source}" alt="{escape(picture_text(report.charts[block]))}">'


def embedding_passes(report: ExportedReport) -> list[Callable[[list[Token]], None]]:
    def as_downloads(tokens: list[Token]) -> None:
        """Make links to attachments download them: opened in the page, an SVG could run its scripts."""
        for link, name in linked_names(tokens):
            if link.type == "link_open" and (data := report.attachment(name)):
                link.attrs |= {"href": data_url(data, OTHER), "download": name.rpartition("/")[2]}

    def image_url(name: str) -> str | None:
        return data_url(data) if (data := report.attachment(name)) else None

    return [as_downloads, Attached(image_url, report.diffed_text)]
