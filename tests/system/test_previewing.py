"""Previews and the explorer's answers come from Celery's workers, whichever server is asked."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.running import wait_until
from tests.system.lab import Lab

pytestmark = pytest.mark.system


def test_two_tabs_on_two_servers_both_get_their_answers(cluster):
    lab, member = Lab(cluster), cluster.member
    project = lab.report.partition("/reports/")[0]

    def in_a_tab(web, way):
        text = f"```table\nfrom: speeds\ncompare: {{along: version, as: {way}}}\n```\n"
        form = {"source": text, "wait": 1, "csrfmiddlewaretoken": member.cookies["csrftoken"]}
        address = f"{web.url}{project}/datasets/speeds/explore/answer?as={way}&wait=1"
        wait_until(lambda: f"as: {way}" in member.get(address).text, "the answer")
        wait_until(lambda: "<td" in member.post(f"{web.url}{project}/preview", data=form).text, "the preview")

    with ThreadPoolExecutor() as tabs:
        list(tabs.map(in_a_tab, cluster.webs, ("percent", "difference")))
