"""The smallest dataset with a ratio: its overview shows the `new` speed last uploaded."""

from tests.system.main_job import body_of, cells, ready

UPLOADS = "/projects/lab/datasets/speeds/uploads"
OVERVIEW = "/projects/lab/reports/speeds-overview"


def speeds(new, test="read"):
    return f"test,version,qps\n{test},old,100\n{test},new,{new}\n"


def upload(client, new):
    return body_of(client.post(UPLOADS, params={"name": "speeds.csv"}, data=speeds(new)), 201)


def speeds_shown(client, overview=OVERVIEW):
    """Once the overview is ready: the `new` speeds in it."""
    table = ready(client, overview)["tables"][0]
    values = cells(client, overview, table, "value")
    return sorted(cell["value"] for cell in values if cell["dims"]["version"] == "new")
