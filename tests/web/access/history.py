from tests.web.access import COMMENTERS, EDITORS, MEMBERS, OWNERS, D, P, Rule
from tests.web.cast import PROJECT, ok
from tests.web.nights import NIGHTLY, commit, findings, rows, send_rows

F = f"{P}/findings/<id:finding>"
IDS = {"dataset": "nightly"}  # `prepare` adds those that other areas use for something else


def prepare(world):
    owner = world.owner
    upload = send_rows(owner, (rows(range(8)) + rows(range(8, 11), scan=2)).replace("scan", "zqseries"))
    [finding] = findings(owner)
    said = ok(owner.api("POST", f"{PROJECT}/findings/{finding['id']}/comments", {"body": "zqtriage"}), 201)
    note = ok(owner.api("POST", f"{NIGHTLY}/notes", {"run": commit(8), "text": "zqnote"}), 201)
    world.ids |= {"finding": finding["id"], "run": commit(8), "series": finding["results"][0]["series"]}
    IDS.update(upload=upload["id"], comment=said["id"], note=note["id"])


def rules(readers):
    note = {"run": commit(8), "text": "New kernel"}
    pages = [f"{D}/runs", f"{D}/runs/<path:run>", f"{P}/findings", F]
    api = [*pages, f"{D}/uploads/<id:upload>/runs", f"{D}/notes", f"{F}/comments"]
    listed = [
        *(Rule("GET", route, MEMBERS) for route in [*pages, f"{D}/series/<id:series>"]),
        *(Rule("GET", f"api/v1/{route}", MEMBERS) for route in api),
        Rule("POST", f"{D}/settings", EDITORS),
        *(Rule("POST", f"{prefix}{D}/notes", EDITORS, note) for prefix in ("", "api/v1/")),
        *(Rule("POST", f"{prefix}{F}/comments", COMMENTERS, {"body": "Why?"}) for prefix in ("", "api/v1/")),
        Rule("POST", f"{F}/triage", EDITORS, {"state": "noise"}),
        Rule("POST", f"{P}/findings/triage", EDITORS, {"state": "noise", "finding": 1}),
        Rule("PATCH", f"api/v1/{F}", EDITORS, {"state": "noise"}),
        Rule("DELETE", f"api/v1/{F}/comments/<id:comment>", OWNERS),
        Rule("DELETE", f"api/v1/{D}/notes/<id:note>", EDITORS),
    ]
    for rule in listed:
        rule.ids = IDS
    return listed
