from benchsite.accounts.credentials import new_sign_in_path
from tests.web.access import EVERYONE, MEMBERS, OWNERS, SIGNED_IN, P, Rule


def prepare(world):
    world.ids["token"] = world.owner.user.tokens.get().pk
    world.ids["code"] = new_sign_in_path(world.people["outsider"].user).rpartition("/")[2]


def rules(readers):
    return [
        *(Rule("GET", route, EVERYONE) for route in ("healthz", "api/docs", "api/v1/openapi.json")),
        *(Rule(method, "accounts/login", EVERYONE) for method in ("GET", "POST", "PUT")),
        Rule("POST", "accounts/logout", SIGNED_IN),
        Rule("GET", "accounts/link/<name:code>", EVERYONE),
        *(Rule(m, f"accounts/{page}", SIGNED_IN) for m in ("GET", "POST") for page in ("password", "tokens")),
        Rule("POST", "accounts/tokens/<id:token>/revoke", OWNERS),  # the token is the owner's
        *(Rule(method, "accounts/people", set()) for method in ("GET", "POST")),
        Rule("POST", f"{P}/members", OWNERS, {"user": "outsider", "role": "viewer"}),
        Rule("GET", "api/v1/projects", SIGNED_IN),
        Rule("GET", f"api/v1/{P}/members", MEMBERS),
        Rule("PUT", f"api/v1/{P}/members/<str:username>", OWNERS, {"role": "editor"}),
        Rule("DELETE", f"api/v1/{P}/members/<str:username>", OWNERS),
    ]
