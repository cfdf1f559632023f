from benchsite.accounts.models import Project
from reports.alerts.models import Webhook
from tests.web.access import MEMBERS, OWNERS, P, Rule

W = f"{P}/webhooks/<id:webhook>"
NEW = {"url": "https://hooks.invalid/new"}  # undone before any job runs


def prepare(world):
    """Its maker is no member, so it sends nothing."""
    project, maker = Project.objects.get(slug="perf"), world.people["outsider"].user
    world.ids["webhook"] = Webhook.objects.create(project=project, maker=maker, **NEW).pk


def rules(readers):
    return [
        Rule("POST", f"{P}/watch", MEMBERS, {"watching": "true"}),
        Rule("GET", f"api/v1/{P}/watch", MEMBERS),
        Rule("PUT", f"api/v1/{P}/watch", MEMBERS, {"watching": True}),
        *(Rule("GET", route, OWNERS) for route in (f"{P}/webhooks", f"api/v1/{P}/webhooks", f"api/v1/{W}")),
        *(Rule("POST", route, OWNERS, NEW) for route in (f"{P}/webhooks", f"api/v1/{P}/webhooks")),
        *(Rule("POST", route, OWNERS) for route in (f"{W}/test", f"{W}/deletion", f"api/v1/{W}/test")),
        Rule("DELETE", f"api/v1/{W}", OWNERS),
    ]
