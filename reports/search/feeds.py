"""Atom feeds. They are the same for everyone, members too, because feed readers pass them on."""

import re
from html import escape
from uuid import NAMESPACE_URL, uuid5

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import AnonymousUser
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.views.decorators.http import require_safe

from benchsite.web.addresses import absolute
from reports.search.search import Hit, Search

MOST_ENTRIES = 50
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def public_reports(project: str = "") -> Search:
    return Search(AnonymousUser(), project=project)


@login_not_required
@require_safe
def feed(request: HttpRequest, project: str = "") -> HttpResponse:
    search = public_reports(project)
    hits = search.hits(search.newest(MOST_ENTRIES))
    if project and not hits:
        raise Http404
    return HttpResponse(_atom(request, project, hits), content_type=Atom1Feed.content_type)


def _atom(request: HttpRequest, project: str, hits: list[Hit]) -> str:
    atom = Atom1Feed(
        title=f"{project} · benchsite" if project else "benchsite",
        link=absolute(request, reverse("project", args=[project]) if project else "/"),
        description="Public reports",
        feed_url=absolute(request, request.path),
    )
    for hit in hits:
        report, revision = hit.access.report, hit.access.revision
        atom.add_item(
            title=_NOT_XML.sub("", revision.title),
            link=absolute(request, hit.access.path),
            description=escape(_NOT_XML.sub("", hit.excerpt)),  # the feed declares it to be HTML
            unique_id=uuid5(NAMESPACE_URL, absolute(request, f"/#{report.pk}")).urn,  # outlives a rename
            updateddate=revision.created_at,
            author_name=report.project.slug,
            categories=[_NOT_XML.sub("", tag) for tag in revision.tags],
        )
    return atom.writeString("utf-8")
