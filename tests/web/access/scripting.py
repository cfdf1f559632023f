from tests.web.access import EVERYONE, OWNERS, SIGNED_IN, P, Rule
from tests.web.cast import TEXT


def rules(readers):
    return [
        Rule("GET", "benchsite.pyz", EVERYONE),
        Rule("POST", "api/v1/manifest", SIGNED_IN, TEXT),
        Rule("GET", f"api/v1/{P}/archive.zip", OWNERS),
    ]
