from benchsite.accounts.credentials import new_reset_path, new_sign_in_path
from benchsite.accounts.models import AddressChange, ResetLink, digest_of
from benchsite.invitations.models import Invitation
from tests.web.access import EDITORS, EVERYONE, MEMBERS, OWNERS, SIGNED_IN, P, R, Rule
from tests.web.cast import REPORT, ok

BOTH = ("GET", "POST")


def prepare(world):
    owner, outsider = world.owner, world.people["outsider"].user
    world.ids |= {"token": owner.user.tokens.get().pk, "user_id": outsider.pk}
    world.ids["invitation"] = ok(owner.api("POST", f"{REPORT}/invitations", {}), 201)["id"]
    # One secret opens a link of each kind.
    world.ids["code"] = code = new_sign_in_path(outsider).rpartition("/")[2]
    new_reset_path(outsider, None)
    AddressChange(user=owner.user, address="owner@example.com").issue()
    for model in (ResetLink, AddressChange, Invitation):
        model.objects.update(digest=digest_of(code))


def rules(readers):
    return [
        *(Rule("GET", route, EVERYONE) for route in ("healthz", "api/docs", "api/v1/openapi.json")),
        *(Rule(m, f"accounts/{page}", SIGNED_IN) for m in BOTH for page in ("password", "tokens")),
        *(Rule(method, "api/v1/tokens", SIGNED_IN) for method in BOTH),
        Rule("POST", "accounts/tokens/<id:token>/revoke", OWNERS),  # the token is the owner's
        Rule("DELETE", "api/v1/tokens/<id:token>", OWNERS),
        # None of the readers is an administrator.
        *(Rule(m, f"accounts/people{one}", set()) for m in BOTH for one in ("", "/<id:user_id>")),
        *(
            Rule("GET", route, set())
            for route in ("api/v1/users", "api/v1/access-log", "accounts/access-log")
        ),
        Rule("PATCH", "api/v1/users/<str:username>", set()),
        Rule("POST", f"{P}/members", OWNERS, {"user": "outsider", "role": "viewer"}),
        *(Rule("GET", f"{prefix}{P}/access-log", OWNERS) for prefix in ("", "api/v1/")),
        Rule("GET", "api/v1/projects", SIGNED_IN),
        Rule("GET", f"api/v1/{P}/members", MEMBERS),
        Rule("PUT", f"api/v1/{P}/members/<str:username>", OWNERS, {"role": "editor"}),
        Rule("DELETE", f"api/v1/{P}/members/<str:username>", OWNERS | {"viewer"}),  # who is the one named
        *_signing_in(),
        *_inviting("accounts/", "", set()),
        *_inviting(f"{P}/", f"{P}/", OWNERS),
        *_inviting(f"{R}/", f"{R}/", EDITORS),
    ]


def _signing_in():
    return [
        *(Rule(m, f"accounts/{page}", EVERYONE) for m in BOTH for page in ("login", "reset")),
        Rule("POST", "accounts/logout", SIGNED_IN),
        *(Rule(method, "accounts/signup", set()) for method in BOTH),
        *(
            Rule(m, f"accounts/{each}/<name:code>", EVERYONE)
            for m in BOTH
            for each in ("link", "reset", "invitation")
        ),
        Rule("GET", "accounts/invitation", set()),  # none of them has opened one
        Rule("POST", "accounts/address", SIGNED_IN),
        *(Rule(method, "accounts/reset/<name:code>/address", OWNERS) for method in BOTH),
        # The site has no provider.
        *(Rule("GET", f"accounts/oidc/{step}", set()) for step in ("start", "callback")),
        *(Rule("POST", f"accounts/oidc/{step}", set()) for step in ("connect", "disconnect")),
    ]


def _inviting(pages, api, allowed):
    return [
        *(Rule(m, f"{prefix}invitations", allowed) for m in BOTH for prefix in (pages, f"api/v1/{api}")),
        Rule("POST", f"{pages}invitations/<id:invitation>/revoke", allowed),
        Rule("DELETE", f"api/v1/{api}invitations/<id:invitation>", allowed),
    ]
