from reports.comments.models import Comment
from tests.web.access import COMMENTERS, EDITORS, R, Rule, S

T = "/threads/<id:thread>"


def prepare(world):
    thread = world.owner.comment(audience="readers")["id"]
    world.ids |= {
        "thread": thread,
        "comment": Comment.objects.create(thread_id=thread, body="Waiting", approved=False).pk,
    }


def rules(readers):
    words = {"body": "Hello", "audience": "readers"}
    return [
        *readers.reading("/threads"),
        *(Rule("GET", f"api/v1/{R}{suffix}", readers.of_api) for suffix in ("/threads", T)),
        Rule("POST", f"{R}/threads", readers.writing_on_pages, words),
        Rule("POST", f"{S}/threads", {"comment link"}, words),
        Rule("POST", f"api/v1/{R}/threads", readers.writing_by_api, words),
        Rule("POST", f"{R}{T}/comments", readers.writing_on_pages, words),
        Rule("POST", f"{S}{T}/comments", {"comment link"}, words),
        Rule("POST", f"api/v1/{R}{T}/comments", readers.writing_by_api, {"body": "Hello"}),
        Rule("POST", f"{R}{T}/resolution", COMMENTERS, {"resolved": "true"}),
        Rule("POST", f"{S}{T}/resolution", set(), {"resolved": "true"}),
        Rule("PATCH", f"api/v1/{R}{T}", COMMENTERS, {"resolved": True}),
        Rule("POST", f"{R}{T}/comments/<id:comment>/approval", EDITORS, {"approved": "true"}),
        Rule("PATCH", f"api/v1/{R}{T}/comments/<id:comment>", EDITORS, {"approved": True}),
    ]
