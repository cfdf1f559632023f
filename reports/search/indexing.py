"""Keeping each revision's search entry."""

import json
import re
from html import escape, unescape
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver
from markdown_it.token import Token

from reports.analysis.language import footnotes
from reports.analysis.language.titles import written_author
from reports.models import Report, Revision, Status
from reports.render.prose import prose
from reports.render.prose.references import Resolved
from reports.search.models import SearchEntry

_NOT_WORDS = ("image", footnotes.MARK, footnotes.WAY_BACK)


@receiver(post_save, sender=Revision)
def index_revision(instance: Revision, raw: bool = False, **_: Any) -> None:
    """Write a revision's search entry: when its text is saved, and again with its numbers and tables."""
    _write(instance)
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
    name, seen = folded(instance.slug), [instance.latest_id, instance.pinned_id]
    SearchEntry.objects.filter(revision__in=seen).exclude(name=name).update(name=name)


def index_missing() -> None:
    """Write the entries that a migration has deleted to have them written anew."""
    for side in ("latest", "pinned"):
        missing = Report.everything.filter(**{f"{side}__isnull": False, f"{side}__search_entry": None})
        for pk in list(missing.values_list(side, flat=True)):
            _write(Revision.objects.select_related("report").get(pk=pk))


def _write(revision: Revision) -> None:
    text = displayed_prose(revision)
    parts = (revision.title, written_author(revision.source), *revision.tags, text)
    entry = {
        "prose": text,
        "words": "\n".join(map(folded, parts)),
        "tags": "".join(map(tag_key, revision.tags)),
        "name": folded(revision.report.slug),
    }
    if not SearchEntry.objects.filter(revision=revision, **entry).exists():
        SearchEntry.objects.update_or_create(revision=revision, defaults=entry)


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
    titles = {} if revision.status == Status.COMPUTING else _block_titles(revision)
    article = prose.article(
        revision.source_for(is_member=False),
        lambda position: f"{escape(titles.get(position, ''))}\n",
        references,
        explain_errors=False,
        passes=[_only_words],
    )
    return " ".join(unescape(re.sub(r"<[^>]*>", "", article.html)).split())


def _block_titles(revision: Revision) -> dict[int, str]:
    displayed = revision.blocks.filter(hidden=False).exclude(table=None)
    descriptions = displayed.values_list("position", "table__description")
    titles = ((position, json.loads(text)["title"]) for position, text in descriptions.iterator(10))
    return {position: title + "." * title[-1:].isalnum() for position, title in titles}


def _only_words(tokens: list[Token]) -> None:
    for token in tokens:
        if token.children:
            token.children = [child for child in token.children if child.type not in _NOT_WORDS]
