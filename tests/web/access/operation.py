from tests.web.access import EVERYONE, Rule


def rules(readers):
    return [Rule("GET", "readyz", EVERYONE), Rule("GET", "metrics", set())]
