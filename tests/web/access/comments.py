from reports.comments.models import Comment, Mailbox, Notification
from tests.web.access import COMMENTERS, EDITORS, EVERYONE, OWNERS, SIGNED_IN, R, Rule, S

T = "/threads/<id:thread>"
C = f"{T}/comments/<id:comment>"
KEY = {"key": "a-key-from-a-mail"}
_made = {"by commenter": {}, "notification": {}}  # ids that only these routes use


def prepare(world):
    thread = world.owner.comment(audience="readers")["id"]
    world.ids |= {
        "thread": thread,
        "comment": Comment.objects.create(thread_id=thread, body="Waiting", approved=False).pk,
    }
    commenter = world.people["commenter"].user
    comment = Comment.objects.create(thread_id=thread, body="Mine", author=commenter)
    _made["by commenter"]["comment"] = comment.pk
    notification = Notification.objects.create(user=commenter, comment=comment, is_mention=False)
    _made["notification"]["notification"] = notification.pk
    Mailbox.objects.create(user=commenter, address="commenter@example.com", **KEY)


def rules(readers):
    words, hello = {"body": "Hello", "audience": "readers"}, {"body": "Hello"}
    own = _made["by commenter"]
    return [
        *readers.reading("/threads"),
        *readers.reading("/threads/subject", query="block=main&row=0"),
        *(Rule("GET", f"api/v1/{R}{suffix}", readers.of_api) for suffix in ("/threads", T, "/discussion")),
        *(
            rule
            for prefix, writers in ((R, readers.writing_on_pages), (S, {"comment link"}))
            for rule in (
                Rule("POST", f"{prefix}/threads", writers, words),
                Rule("POST", f"{prefix}/threads/preview", writers, words),
                Rule("GET", f"{prefix}/threads/people", writers),
                Rule("POST", f"{prefix}{T}/comments", writers, words),
            )
        ),
        Rule("POST", f"api/v1/{R}/threads", readers.writing_by_api, words),
        Rule("POST", f"api/v1/{R}{T}/comments", readers.writing_by_api, hello),
        Rule("POST", f"{R}{T}/resolution", COMMENTERS, {"resolved": "true"}),
        Rule("POST", f"{S}{T}/resolution", set(), {"resolved": "true"}),
        Rule("PATCH", f"api/v1/{R}{T}", COMMENTERS, {"resolved": True}),
        Rule("POST", f"{R}{C}/approval", EDITORS, {"approved": "true"}),
        Rule("PATCH", f"api/v1/{R}{C}", EDITORS, {"approved": True}),
        Rule("POST", f"{R}{C}/text", {"commenter"}, hello, ids=own),
        Rule("POST", f"{S}{C}/text", set(), hello, ids=own),
        Rule("PATCH", f"api/v1/{R}{C}", {"commenter"}, hello, ids=own),
        Rule("POST", f"{R}{C}/deletion", OWNERS | {"commenter"}, ids=own),
        Rule("POST", f"{S}{C}/deletion", set(), ids=own),
        Rule("DELETE", f"api/v1/{R}{C}", OWNERS | {"commenter"}, ids=own),
        Rule("POST", f"{R}/threads/lock", OWNERS, {"locked": "true"}),
        Rule("PATCH", f"api/v1/{R}/discussion", OWNERS, {"locked": True}),
        *(Rule(method, route, SIGNED_IN) for method in ("GET", "POST") for route in ("inbox", "inbox/email")),
        Rule("GET", "api/v1/inbox", SIGNED_IN),
        Rule("GET", "inbox/<id:notification>", {"commenter"}, ids=_made["notification"]),
        Rule("GET", "inbox/email/<name:key>", {"commenter"}, ids=KEY),
        *(Rule(method, "unsubscribe/<name:key>", EVERYONE, ids=KEY) for method in ("GET", "POST")),
    ]
