"""Keeping each revision's search entry."""

import re
from html import unescape
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver
from markdown_it.token import Token

from reports.finding.models import SearchEntry
from reports.models import Revision
from reports.render import prose
from reports.render.references import Resolved


@receiver(post_save, sender=Revision)
def index_revision(instance: Revision, **_: Any) -> None:
    """Runs twice: when the text is saved, and when its job has filled in the numbers that it quotes."""
    text = displayed_prose(instance)
    entry = {
        "prose": text,
        "words": "\n".join(folded(part) for part in (instance.title, *instance.tags, text)),
        "tags": "".join(map(tag_key, instance.tags)),
    }
    SearchEntry.objects.update_or_create(revision=instance, defaults=entry)


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


def tag_key(tag: str) -> str:
    return f"\n{folded(tag)}\n"


def displayed_prose(revision: Revision) -> str:
    """Taken from the HTML that a non-member is sent, so it cannot hold more than they can read."""
    references = {text: Resolved(**resolved) for text, resolved in revision.references}
    article = prose.article(
        revision.source, lambda _: "", references, explain_errors=False, passes=[_drop_images]
    )
    return " ".join(unescape(re.sub(r"<[^>]*>", "", article.html)).split())


def _drop_images(tokens: list[Token]) -> None:
    for token in tokens:
        if token.children:
            token.children = [child for child in token.children if child.type != "image"]
