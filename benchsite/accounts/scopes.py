"""What a limited token may call. A route that is not listed here is closed to every such token."""

from benchsite.accounts.models import Scope, Token
from benchsite.web.addresses import PROJECT
from benchsite.web.errors import RefusedError

Call = tuple[str, str]  # a method, and a route as the URL configuration has it

_DATASET = f"{PROJECT}/datasets/<name:dataset>"
_UPLOAD = f"{_DATASET}/uploads/<id:upload>"
_REPORT = f"{PROJECT}/reports/<name:report>"
_TABLE = f"{_REPORT}/tables/<name:block>"
_ATTACHMENT = f"{_REPORT}/attachments/<path:name>"
_FINDING = f"{PROJECT}/findings/<id:finding>"
_WEBHOOK = f"{PROJECT}/webhooks/<id:webhook>"
_THREAD = f"{_REPORT}/threads/<id:thread>"


def _calls(methods: str, *routes: str) -> set[Call]:
    return {(method, f"api/v1/{route}") for method in methods.split() for route in routes}


_ANYONE = _calls("GET", "openapi.json", "blocks.schema.json")
_JUDGING = _calls("GET", f"{_DATASET}/runs/<path:run>", f"{_UPLOAD}/runs")
_UPLOADING = _calls("POST", f"{_DATASET}/uploads") | _JUDGING
_READING = _calls(
    "GET",
    *("projects", "search"),  # `memberships_of` and `readable_reports` hold these to the token's project
    *(
        f"{PROJECT}/{each}"
        for each in ("members", "access-log", "archive.zip", "deleted", "datasets", "reports", "watch")
    ),
    *(_DATASET, f"{_DATASET}/uploads", f"{_UPLOAD}/file", f"{_DATASET}/runs", f"{_DATASET}/notes"),
    *(f"{_DATASET}/rows.parquet", f"{_DATASET}/rows.csv"),
    *(f"{PROJECT}/findings", _FINDING, f"{_FINDING}/comments"),
    *(_REPORT, _TABLE, f"{_TABLE}/drill", _ATTACHMENT, _THREAD),
    *(
        f"{_REPORT}/{each}"
        for each in ("source", "revisions", "diff", "attachments", "threads", "discussion")
    ),
    *(f"{_REPORT}/{each}" for each in ("links", "people")),
    *(f"{each}/export.<name:suffix>" for each in (_REPORT, _TABLE)),
    f"{_REPORT}/charts/<name:block>.<slug:suffix>",
)
_PUBLISHING = {
    *_calls("POST", "manifest", f"{_REPORT}/publish", f"{_REPORT}/revisions/<id:number>/retry"),
    *_calls("PUT", _REPORT, _ATTACHMENT, f"{PROJECT}/batches/<name:batch>/kept"),
}
# Not invitations: one makes an account, which reaches beyond the project.
_MANAGING = {
    *_calls("PATCH DELETE", PROJECT, _DATASET, _UPLOAD, _REPORT, f"{_THREAD}/comments/<id:comment>"),
    *_calls("PUT DELETE", f"{PROJECT}/members/<str:username>", f"{_REPORT}/people/<str:username>"),
    *_calls("POST", f"{PROJECT}/restore", f"{PROJECT}/deleted", f"{_REPORT}/revisions/<id:number>/restore"),
    *_calls("POST", f"{_REPORT}/links", f"{_REPORT}/threads", f"{_THREAD}/comments"),
    *_calls("PATCH", _THREAD, f"{_REPORT}/discussion"),
    *_calls("PATCH", _FINDING),
    *_calls("POST", f"{_FINDING}/comments", f"{_DATASET}/notes"),
    *_calls("DELETE", f"{_FINDING}/comments/<id:comment>", f"{_DATASET}/notes/<id:note>"),
    *_calls("PUT", f"{_DATASET}/name", f"{_UPLOAD}/file"),
    *_calls("PUT", f"{PROJECT}/watch"),
    *_calls("GET POST", f"{PROJECT}/webhooks"),  # even to read: an address may be a secret
    *_calls("GET DELETE", _WEBHOOK),
    *_calls("POST", f"{_WEBHOOK}/test"),
    *_calls("GET", f"{PROJECT}/former-names"),
    *_calls("DELETE", f"{PROJECT}/former-names/<id:former>"),
    *_calls("DELETE", _ATTACHMENT, f"{_REPORT}/links/<id:link>"),
}
ALLOWED: dict[str, set[Call]] = {
    Scope.READ: _ANYONE | _READING | _JUDGING,
    Scope.UPLOAD: _ANYONE | _UPLOADING,
    Scope.PUBLISH: _ANYONE | _READING | _UPLOADING | _PUBLISHING,
    Scope.FULL: _ANYONE | _READING | _UPLOADING | _PUBLISHING | _MANAGING,
}


def require_within_limits(token: Token, method: str, route: str, project: str | None) -> None:
    """Refuse a call outside the token's limits, whether or not its subject exists."""
    if token.scope == Scope.FULL and token.project is None:
        return
    if token.project and project not in (None, token.project.slug):
        raise RefusedError(f"This token is limited to the project `{token.project.slug}`.", 404)
    call = ("GET" if method == "HEAD" else method, route)
    if call not in ALLOWED[token.scope]:
        enough = next((f"the scope `{scope}`" for scope, calls in ALLOWED.items() if call in calls), None)
        needed = enough or "the scope `full`, for all projects"
        raise RefusedError(f"This token has the scope `{token.scope}`, and this takes {needed}.", 403)
