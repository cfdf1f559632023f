from tests.web.access import EVERYONE, P, Rule


def rules(readers):
    return [Rule("GET", "", EVERYONE), Rule("GET", P, readers.of_pages)]
