"""@mentions: whom to offer, which to accept, and how they look."""

import re
from collections.abc import Collection

from django.db.models import Q, QuerySet
from django.utils.safestring import SafeString, mark_safe

from benchsite.accounts.models import User
from reports.comments.access import Participant, people_who_see
from reports.comments.models import Comment
from reports.render.prose.prose import comment_html

MOST_MENTIONS = 30
MOST_OFFERED = 8
# In rendered HTML, where the author's own `<` is escaped. Code, links and tags match first, and are left.
_MENTION = re.compile(
    r"<code\b.*?</code>|<a\b.*?</a>|<[^>]*>|(?<![\w@/.+-])@(?P<name>[\w.@+-]*\w)", re.DOTALL
)


def offered(who: Participant, comment: Comment, start: str) -> list[str]:
    people = (
        _known_to(who, comment).filter(username__istartswith=start).exclude(pk=who.access.visitor.pk or 0)
    )
    return list(people.order_by("username").values_list("username", flat=True)[:MOST_OFFERED])


def accepted(who: Participant, comment: Comment, body: str) -> list[str]:
    """Return the mentioned names that count.

    An outsider names only people they have seen, or a mention would tell them who has an account.
    """
    people = people_who_see(comment) if who.is_commenter else _known_to(who, comment)
    named = people.filter(username__in=written_names(body))
    return sorted(named.values_list("username", flat=True))


def written_names(body: str) -> list[str]:
    """Return the first names that a text mentions outside its code and links."""
    names = dict.fromkeys(match["name"] for match in _MENTION.finditer(comment_html(body)) if match["name"])
    return list(names)[:MOST_MENTIONS]


def body_html(body: str, mentions: Collection[str]) -> SafeString:
    def marked(match: re.Match[str]) -> str:
        return f'<span class="mention">{match[0]}</span>' if match["name"] in mentions else match[0]

    html = comment_html(body)
    return mark_safe(_MENTION.sub(marked, html) if mentions else html)


def _known_to(who: Participant, comment: Comment) -> QuerySet[User]:
    """Return those who can see the comment, and whose names the site already shows to this person."""
    report = who.access.report
    known = Q(pk__in=who.comments().exclude(author=None).values("author"))
    if who.access.is_member:
        known |= Q(pk__in=report.project.memberships.values("user"))
    if who.access.can_edit:
        known |= Q(pk__in=report.grants.values("user"))
    return people_who_see(comment).filter(known)
