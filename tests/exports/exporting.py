"""Reports on disk, and what is inside the files that they are exported to."""

import io
import zipfile
from html.parser import HTMLParser

from benchsite.locations import bundled
from reports.analysis.local import read_report
from reports.render.exports.exported_report import local_exported_report
from reports.render.exports.formats import exported

FRONT = "---\ntitle: A study\ndata: {runs: {files: '*.csv'}}\n---\n\n"
ROWS = "test,config,qps\nscan,old,3000\nscan,new,2000\nload,old,50\nload,new,60\n"
TABLE = "```table\nid: main\nfrom: runs\ncompare: {along: config, base: old}\n```\n"
CHART = "```chart\nid: bars\nfrom: runs\ntype: bar\nx: test\ncompare: {along: config, base: old}\n```\n"


def write_report(folder, text=TABLE, rows=ROWS, front=FRONT):
    (folder / "runs.csv").write_text(rows, encoding="utf-8")
    (folder / "report.md").write_text(front + text, encoding="utf-8")
    return folder / "report.md"


def edition_in(folder, *args, **kwargs):
    return local_exported_report(read_report(write_report(folder, *args, **kwargs)))


def export(edition, suffix):
    content = exported(edition, suffix, bundled("static"))
    return content if suffix in ("xlsx", "md.zip") else content.decode()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data
