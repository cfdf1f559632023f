"""The access matrix. Each module here has `rules(readers)`, and `prepare(world)` if its routes need more."""

from dataclasses import dataclass, field

MEMBERS = {"viewer", "commenter", "editor", "owner"}
COMMENTERS = MEMBERS - {"viewer"}
EDITORS = {"editor", "owner"}
OWNERS = {"owner"}
LINKS = {"view link", "comment link"}
NAMED = {"named viewer", "named commenter"}
SIGNED_IN = MEMBERS | NAMED | {"outsider"}
EVERYONE = SIGNED_IN | LINKS | {"anonymous"}

P = "projects/<name:project>"
D = f"{P}/datasets/<name:dataset>"
R = f"{P}/reports/<name:report>"
S = "s/<name:secret>"  # only the link holders have a secret that works
BLOCK = "/tables/<name:block>"


@dataclass
class Rule:
    method: str
    route: str
    allowed: set
    body: object = field(default_factory=dict)
    query: str = ""
    ids: dict = field(default_factory=dict)  # for the route's parameters, over the world's own


class Readers:
    """Who can read and write on a report of one visibility."""

    def __init__(self, visibility):
        self.open_to = {"private": set(), "internal": SIGNED_IN, "public": EVERYONE}[visibility]
        self.of_pages = MEMBERS | NAMED | self.open_to
        self.of_api = self.of_pages | LINKS
        self.writing_on_pages = COMMENTERS | {"named commenter"} | (self.open_to & SIGNED_IN)
        self.writing_by_api = self.writing_on_pages | {"comment link"}

    def reading(self, suffix, **more):
        """The three routes that `routing.for_readers` makes."""
        ways = {R: self.of_pages, S: LINKS, f"{R}/as-outsider": MEMBERS}
        return [Rule("GET", prefix + suffix, allowed, **more) for prefix, allowed in ways.items()]
