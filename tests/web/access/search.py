from tests.web.access import EVERYONE, P, Rule


def rules(readers):
    return [
        *(Rule("GET", route, EVERYONE) for route in ("", "feed.atom", "api/v1/search")),
        Rule("GET", P, readers.of_pages),
        Rule("GET", f"{P}/feed.atom", EVERYONE if readers.open_to == EVERYONE else set()),
    ]
