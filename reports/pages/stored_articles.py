"""The articles that jobs have rendered, in the database and back: two at most for a report."""

import json
from dataclasses import asdict
from html import escape
from typing import NamedTuple

from isal import isal_zlib

from benchsite.web.prepared import Prepared, Slot
from reports.access import ReportAccess
from reports.models import Revision, StoredArticle
from reports.pages import summary
from reports.render.prose.prose import Article, Heading
from reports.render.table.selectors import Selector
from reports.revisions.build import build_digest

MOST_BYTES = 2**20  # compressed; a larger one is left to each web process

_FOUND = Prepared(
    lambda: StoredArticle.objects.filter(
        revision=Slot("revision"), for_members=Slot("for_members"), build=build_digest()
    ).values_list("description", "html")
)


class Rendered(NamedTuple):
    article: Article
    selectors: list[Selector]


def row_for(revision: Revision, for_members: bool, rendered: Rendered, path: str) -> StoredArticle:
    """Return an unsaved row. `path` is what stands for the report's own in the HTML."""
    article, selectors = rendered
    description = {
        "path": path,
        "author": article.author,
        "headings": [asdict(heading) for heading in article.headings],
        "selectors": [[each.name, each.values, sorted(each.blocks)] for each in selectors],
    }
    return StoredArticle(
        report=revision.report,
        revision=revision,
        for_members=for_members,
        build=build_digest(),
        description=json.dumps(description),
        html=isal_zlib.compress(article.html.encode()),
    )


def save(row: StoredArticle) -> None:
    """Store an article in place of the one that its readers had. The caller holds the project's lock."""
    StoredArticle.objects.filter(report=row.report, for_members=row.for_members).delete()
    if len(row.html) + len(row.description) <= MOST_BYTES:
        row.description = json.dumps(json.loads(row.description) | {"summary": summary.read(row.revision)})
        row.save()


def find(access: ReportAccess, revision: Revision) -> Rendered | None:
    """Return what this build has rendered of a revision, for this kind of reader."""
    for text, packed in _FOUND(revision=revision.pk, for_members=access.is_member) if revision.pk else ():
        given = json.loads(text)
        summary.remember(revision, tuple(given["summary"]))
        html = isal_zlib.decompress(packed).decode().replace(given["path"], escape(access.path))
        return Rendered(
            Article(html, [Heading(**heading) for heading in given["headings"]], given["author"]),
            [Selector(name, values, frozenset(blocks)) for name, values, blocks in given["selectors"]],
        )
    return None
