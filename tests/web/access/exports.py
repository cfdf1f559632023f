from tests.web.access import BLOCK, MEMBERS, R, Rule, S

WHOLE = "/export.<name:suffix>"
ROUTES = {
    WHOLE: {"suffix": "json"},
    BLOCK + WHOLE: {"suffix": "csv"},
    "/charts/<name:block>.<slug:suffix>": {"suffix": "svg", "block": "bars"},
}


def rules(readers):
    source = {R: MEMBERS, f"api/v1/{R}": MEMBERS, S: set(), f"{R}/as-outsider": set()}
    return [
        *(Rule("GET", prefix + WHOLE, allowed, ids={"suffix": "zip"}) for prefix, allowed in source.items()),
        *(rule for suffix, ids in ROUTES.items() for rule in readers.reading(suffix, ids=ids)),
        *(Rule("GET", f"api/v1/{R}{suffix}", readers.of_api, ids=ids) for suffix, ids in ROUTES.items()),
    ]
