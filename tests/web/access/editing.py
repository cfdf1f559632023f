from reports.models import Report
from reports.revisions.revisions import text_version
from reports.sharing.sharing import audience
from tests.web.access import EDITORS, MEMBERS, P, R, Rule
from tests.web.cast import TEXT

RESTORE = "/revisions/<id:number>/restore"
FORM = {"source": TEXT, "slug": "another", "base": 1}


def prepare(world):
    report = Report.objects.get(slug="study")
    world.ids["number"] = 1
    FORM.update(report_id=report.pk, audience=audience(report), based_on=text_version(report.newest))


def rules(readers):
    pages = [f"{P}/new-report", f"{R}/edit", f"{R}/edit/files"]
    return [
        *(Rule("GET", route, EDITORS) for route in pages),
        *(Rule("POST", route, EDITORS, FORM) for route in [*pages, f"{P}/preview", R + RESTORE]),
        *(Rule("GET", R + suffix, MEMBERS) for suffix in ("/history", "/diff")),
        *(Rule("GET", f"api/v1/{R}{suffix}", MEMBERS) for suffix in ("/revisions", "/diff")),
        Rule("POST", f"api/v1/{R}{RESTORE}", EDITORS),
        *(Rule("POST", f"{prefix}{R}/revisions/<id:number>/retry", EDITORS) for prefix in ("", "api/v1/")),
    ]
