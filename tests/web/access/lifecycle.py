from reports.models import FormerName, Report
from tests.web.access import EDITORS, OWNERS, D, P, R, Rule
from tests.web.cast import PROJECT, ok

DELETED_REPORT = FORMER_NAME = 999_999


def prepare(world):
    owner = world.owner
    owner.upload(dataset=f"{PROJECT}/datasets/unused")
    owner.upload(dataset="/projects/gone/datasets/runs")
    ok(owner.api("DELETE", "/projects/gone"), 204)
    kept = Report.objects.get(slug="study")
    FormerName.objects.create(pk=FORMER_NAME, project=kept.project, report=kept, slug="draft")
    nobody = {"visibility": "private", "follow": False, "links": [], "grants": [], "invitations": []}
    Report.objects.filter(pk=kept.pk).update(former_sharing=nobody)
    Report.everything.create(
        pk=DELETED_REPORT,
        project=kept.project,
        slug="old",
        latest=kept.latest,
        deleted_at=kept.newest.created_at,
    )


def rules(readers):
    unused, gone = {"dataset": "unused"}, {"project": "gone"}
    name, restoration = {"slug": "other"}, {"kind": "report", "id": DELETED_REPORT}
    return [
        Rule("DELETE", f"api/v1/{R}", EDITORS),
        Rule("POST", f"{R}/manage", EDITORS, name),
        Rule("DELETE", f"api/v1/{D}", EDITORS, ids=unused),
        Rule("PUT", f"api/v1/{D}/name", EDITORS, name, ids=unused),
        Rule("POST", f"{D}/manage", EDITORS, name, ids=unused),
        Rule("PATCH", f"api/v1/{P}", OWNERS, name),
        Rule("DELETE", f"api/v1/{P}", OWNERS),
        Rule("POST", f"{P}/manage", OWNERS, name),
        *(Rule("POST", f"{prefix}{P}/restore", OWNERS, ids=gone) for prefix in ("", "api/v1/")),
        Rule("POST", f"{R}/former-sharing", EDITORS),
        Rule("GET", f"api/v1/{P}/former-names", OWNERS),
        Rule("DELETE", f"api/v1/{P}/former-names/<id:former>", OWNERS, ids={"former": FORMER_NAME}),
        Rule("POST", f"{P}/former-names/<id:former>/release", OWNERS, ids={"former": FORMER_NAME}),
        Rule("GET", f"api/v1/{P}/deleted", EDITORS),
        *(Rule("POST", f"{prefix}{P}/deleted", EDITORS, restoration) for prefix in ("", "api/v1/")),
    ]
