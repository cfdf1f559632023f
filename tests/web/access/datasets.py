from benchsite.accounts.models import Project
from reports.models import Preview, Report
from reports.revisions.previews import Work
from reports.revisions.stored import table_named
from tests.web.access import EDITORS, MEMBERS, OWNERS, SIGNED_IN, D, P, Rule
from tests.web.cast import RESULTS

U = f"{D}/uploads/<id:upload>"


def prepare(world):
    table = table_named(Report.objects.get(slug="study").newest, "main")
    project = Project.objects.get(slug="perf")
    Work(Preview.objects.create(user=world.owner.user, project=project, task="")).store("0" * 64, table)
    world.ids |= {"upload": world.owner.upload(status=200)["id"], "batch": "b1"}


def rules(readers):
    form = {"project": "perf", "dataset": "runs", "pasted": RESULTS}
    return [
        Rule("GET", "upload", SIGNED_IN),
        Rule("POST", "upload/preview", EDITORS, form),
        Rule("POST", "upload/save", EDITORS, form),
        *(Rule("GET", D + suffix, MEMBERS) for suffix in ("", "/explore", "/explore/answer")),
        Rule("GET", f"{D}/explore/cells/<id:cell>", MEMBERS, query="of=" + "0" * 64, ids={"cell": 0}),
        Rule("GET", f"{D}/explore/add", EDITORS),
        Rule("POST", f"{D}/columns", EDITORS),
        Rule("GET", f"{U}/facts", MEMBERS),
        Rule("POST", f"{U}/exclusion", EDITORS, {"excluded": "false"}),
        Rule("POST", f"{U}/replace", EDITORS, form),
        *(Rule("POST", f"{U}/{action}", EDITORS) for action in ("relabel", "delete", "restore")),
        Rule("POST", f"{U}/erase", OWNERS),
        Rule("GET", f"{D}/paths", MEMBERS),
        Rule("POST", f"{D}/paths", EDITORS, {"apply": ""}),
        *(
            Rule("GET", f"api/v1/{route}", MEMBERS)
            for route in (
                f"{P}/datasets",
                D,
                f"{D}/uploads",
                f"{U}/file",
                f"{D}/rows.parquet",
                f"{D}/rows.csv",
            )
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
