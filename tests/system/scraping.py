from prometheus_client.parser import text_string_to_metric_families

from tests.running import DEADLINE
from tests.system.deployments import METRICS_TOKEN
from tests.system.main_job import browser


class Scraped:
    def __init__(self, text):
        self.text = text
        self.samples = [each for family in text_string_to_metric_families(text) for each in family.samples]

    def sum(self, name, labels=None):
        """Of the samples that have these labels. There must be one."""
        wanted = (labels or {}).items()
        values = [each.value for each in self.samples if each.name == name and wanted <= each.labels.items()]
        assert values, f"no {name} {labels} in:\n{self.text}"
        return sum(values)


def scrape(web):
    with browser() as prometheus:
        authorised = {"Authorization": f"Bearer {METRICS_TOKEN}"}
        reply = prometheus.get(f"{web.url}/metrics", headers=authorised, timeout=DEADLINE)
    assert reply.status_code == 200
    return Scraped(reply.text)
