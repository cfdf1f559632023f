from tests.web.access import EVERYONE, SIGNED_IN, Rule
from tests.web.cast import TEXT


def rules(readers):
    return [
        Rule("GET", "benchsite.pyz", EVERYONE),
        Rule("POST", "api/v1/manifest", SIGNED_IN, TEXT),
    ]
