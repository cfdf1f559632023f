from tests.web.access import EDITORS, MEMBERS, OWNERS, SIGNED_IN, D, P, Rule
from tests.web.cast import RESULTS

U = f"{D}/uploads/<id:upload>"


def prepare(world):
    world.ids |= {"upload": world.owner.upload(status=200)["id"], "batch": "b1"}


def rules(readers):
    form = {"project": "perf", "dataset": "runs", "pasted": RESULTS}
    return [
        Rule("GET", "upload", SIGNED_IN),
        Rule("POST", "upload/preview", EDITORS, form),
        Rule("POST", "upload/save", EDITORS, form),
        Rule("GET", D, MEMBERS),
        Rule("POST", f"{D}/columns", EDITORS),
        Rule("POST", f"{U}/exclusion", EDITORS, {"excluded": "false"}),
        Rule("POST", f"{U}/replace", EDITORS, form),
        *(Rule("POST", f"{U}/{action}", EDITORS) for action in ("relabel", "delete", "restore")),
        Rule("POST", f"{U}/erase", OWNERS),
        Rule("GET", f"{D}/paths", MEMBERS),
        Rule("POST", f"{D}/paths", EDITORS, {"apply": ""}),
        *(
            Rule("GET", f"api/v1/{route}", MEMBERS)
            for route in (f"{P}/datasets", D, f"{D}/uploads", f"{U}/file")
        ),
        Rule("PATCH", f"api/v1/{D}", EDITORS),
        *(
            Rule("POST", f"api/v1/{D}/uploads", EDITORS, RESULTS, query)
            for query in ("", "dry_run=1", "batch=b")
        ),
        Rule("PUT", f"api/v1/{P}/batches/<name:batch>/kept", EDITORS, {"uploads": []}),
        Rule("PATCH", f"api/v1/{U}", EDITORS, {"excluded": False}),
        Rule("PUT", f"api/v1/{U}/file", EDITORS, RESULTS),
        Rule("DELETE", f"api/v1/{U}", EDITORS),
        Rule("DELETE", f"api/v1/{U}", OWNERS, query="purge=1"),
    ]
