"""Keeping each revision's search entry."""

import re
from html import unescape
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver
from markdown_it.token import Token

from reports.models import Report, Revision
from reports.render.prose import prose
from reports.render.prose.references import Resolved
from reports.search.models import SearchEntry


@receiver(post_save, sender=Revision)
def index_revision(instance: Revision, raw: bool = False, **_: Any) -> None:
    """Write a revision's search entry: when its text is saved, and again with the numbers it quotes."""
    text = displayed_prose(instance)
    entry = {
        "prose": text,
        "words": "\n".join(folded(part) for part in (instance.title, *instance.tags, text)),
        "tags": "".join(map(tag_key, instance.tags)),
        "name": folded(instance.report.slug),
    }
    if not SearchEntry.objects.filter(revision=instance, **entry).exists():
        SearchEntry.objects.update_or_create(revision=instance, defaults=entry)
    if not raw:  # an import says only at its end which revisions are seen
        _forget_unseen(instance)


@receiver(post_save, sender=Report)
def index_report(instance: Report, **_: Any) -> None:
    """Keep up with a rename, and with an earlier revision being pinned."""
    if (
        instance.pinned_id not in (None, instance.latest_id)
        and not SearchEntry.objects.filter(revision=instance.pinned_id).exists()
    ):
        index_revision(Revision.objects.get(pk=instance.pinned_id))
    name = folded(instance.slug)
    SearchEntry.objects.filter(revision=instance.latest_id).exclude(name=name).update(name=name)


def _forget_unseen(saved: Revision) -> None:
    """Delete the entries of earlier revisions, since only the latest and the pinned one are searched."""
    seen = Report.everything.filter(pk=saved.report_id).values_list("latest", "pinned").get()
    earlier = SearchEntry.objects.filter(revision__report=saved.report_id, revision__number__lt=saved.number)
    earlier.exclude(revision__in=[each for each in seen if each]).delete()


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


def tag_key(tag: str) -> str:
    return f"\n{folded(tag)}\n"


def displayed_prose(revision: Revision) -> str:
    """Return the text of the HTML that a non-member is sent, which holds no more than they can read."""
    references = {text: Resolved(**resolved) for text, resolved in revision.references}
    article = prose.article(
        revision.source_for(is_member=False),
        lambda _: "",
        references,
        explain_errors=False,
        passes=[_drop_images],
    )
    return " ".join(unescape(re.sub(r"<[^>]*>", "", article.html)).split())


def _drop_images(tokens: list[Token]) -> None:
    for token in tokens:
        if token.children:
            token.children = [child for child in token.children if child.type != "image"]
