"""The tutorial's commands, word for word but for the port."""

import json
import re

import pytest

from tests.programs import require
from tests.running import CHECKOUT, run
from tests.system.main_job import browser

pytestmark = pytest.mark.system

TUTORIAL = (CHECKOUT / "docs/tutorial.md").read_text()


def blocks(language):
    return [text for _, text in re.findall(rf"^(`{{3,}}){language}\n(.*?)^\1$", TUTORIAL, re.M | re.S)]


def test_it_leads_from_a_file_to_a_shared_report_with_a_comment(embedded, tmp_path):
    require("curl")
    script = "".join(blocks("sh")).replace("http://127.0.0.1:8000", embedded.web.url)
    printed = run("sh", "-ec", script, env=embedded.web.environment | {"TMPDIR": str(tmp_path)}, cwd=tmp_path)
    [shown] = blocks("text")
    assert shown in printed
    link, _ = map(json.loads, printed.splitlines()[-2:])
    page = browser().get(link["url"]).text
    assert all(text in page for text in ("Reads change by", "10.7%", "Is this page table isolation?"))
    assert "results.csv" not in page
