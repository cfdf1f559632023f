"""What benchsite is for, as a user does it; the same steps serve every way of running it."""

import csv
import json
import re
from urllib.parse import urljoin

import pytest
import requests

from tests.programs import require
from tests.running import CHECKOUT, DEADLINE, run, sign_in_by_link

MELTDOWN = CHECKOUT / "examples" / "meltdown"
PROJECT = "/projects/kernels"
REPORT = f"{PROJECT}/reports/meltdown"
PAIRS = [("pti enabled", "pti disabled"), ("pti enabled", "old kernel, no pti")]
FIRST_RATIO = ("test-01", "1", *PAIRS[0])
WAIT = {"wait": DEADLINE * 0.75}


def browser():
    """Keeps cookies, and has no token."""
    session = requests.Session()
    session.trust_env = False
    return session


def body_of(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def curl(client, path, *options, stdin=None):
    command = [require("curl"), "--disable", "--silent", "--show-error", "--fail", "--noproxy", "*"]
    authorised = ["-H", f"Authorization: Bearer {client.token}"]
    return json.loads(run(*command, *authorised, *options, client.api + path, input=stdin))


def ready(client, report):
    state = body_of(client.get(report, params=WAIT))
    assert (state["status"], state["errors"]) == ("ready", [])
    return state


def cells(client, report, table, kind):
    found = body_of(client.get(f"{report}/tables/{table}"))["cells"]
    return [cell for cell in found if cell["kind"] == kind]


def meltdown_ratios(client):
    return {
        (cell["dims"]["test"], cell["dims"]["threads"], cell["of"], cell["to"]): cell["value"]
        for cell in cells(client, REPORT, "pti", "ratio")
    }


def divided_here(text):
    rows = csv.DictReader(text.splitlines())
    qps = {(row["test"], row["threads"], row["kernel"]): float(row["qps"]) for row in rows}
    return {
        (test, threads, of, to): qps[test, threads, of] / qps[test, threads, to]
        for test, threads, _ in qps
        for of, to in PAIRS
    }


def check_page_and_its_files(session, url, text):
    page = session.get(url)
    assert page.status_code == 200
    assert text in page.text
    files = re.findall(r'(?:src|href)="(/static/[^"]+)"', page.text)
    assert {path.rpartition(".")[2] for path in files} >= {"css", "js"}
    assert [path for path in files if not session.get(urljoin(url, path)).ok] == []


def do_main_job(site):
    ann = site.client("ann")
    _upload(ann)
    report = _write_report(ann)
    _discuss(ann)
    link = _share(ann, report["url"])
    _upload_again(ann, report["revision"], link["url"])
    assert ann.delete(f"{REPORT}/links/{link['id']}").status_code == 204
    assert browser().get(link["url"]).status_code == 404
    assert "Traceback" not in site.server.log


def _upload(ann):
    uploads = f"{PROJECT}/datasets/meltdown/uploads?name=qps.csv"
    reply = curl(ann, uploads, "--data-binary", f"@{MELTDOWN / 'qps.csv'}")
    assert (reply["rows"], reply["dimensions"]) == (144, ["test", "threads", "kernel"])
    overview = f"{PROJECT}/reports/{reply['report_url'].rpartition('/')[2]}"
    first_table = ready(ann, overview)["tables"][0]
    assert len(cells(ann, overview, first_table, "ratio")) == 96

    wide = "name=spectre.csv&dims=bp,workload,threads&across=kernel&value=tps"
    reply = curl(ann, f"{PROJECT}/datasets/spectre/uploads?{wide}", "-F", f"file=@{MELTDOWN / 'spectre.csv'}")
    assert reply["rows"] == 72


def _write_report(ann):
    report = body_of(ann.put(REPORT, params=WAIT, data=(MELTDOWN / "report.md").read_bytes()), 201)
    assert (report["status"], report["errors"], report["visibility"]) == ("ready", [], "private")
    ratios = meltdown_ratios(ann)
    assert ratios == pytest.approx(divided_here((MELTDOWN / "qps.csv").read_text()))
    assert round(ratios[FIRST_RATIO], 3) == 0.997  # as published
    assert len(cells(ann, REPORT, "spectre", "ratio")) == 36
    return report


def _discuss(ann):
    test, threads, of, to = FIRST_RATIO
    anchor = {"block": "pti", "dims": {"test": test, "threads": threads}, "metric": "qps", "of": of, "to": to}
    thread = body_of(ann.post(f"{REPORT}/threads", json={"body": "Noise?", "anchor": anchor}), 201)
    body_of(ann.post(f"{REPORT}/threads/{thread['id']}/comments", json={"body": "I will rerun it."}), 201)
    [listed] = body_of(ann.get(f"{REPORT}/threads"))["results"]
    assert [comment["body"] for comment in listed["comments"]] == ["Noise?", "I will rerun it."]


def _share(ann, report_url):
    assert "0.997" not in browser().get(report_url).text
    link = body_of(ann.post(f"{REPORT}/links", json={"role": "view"}), 201)
    check_page_and_its_files(browser(), link["url"], "0.997")
    return link


def _upload_again(ann, revision, link_url):
    rerun = (MELTDOWN / "qps.csv").read_text().replace("enabled,5603", "enabled,2345")
    reply = curl(ann, f"{PROJECT}/datasets/meltdown/uploads?name=qps.csv", "--data-binary", "@-", stdin=rerun)
    assert len(reply["replaced"]) == 1
    assert ready(ann, REPORT)["revision"] == revision + 1
    expected = divided_here(rerun)
    assert meltdown_ratios(ann) == pytest.approx(expected)

    [thread] = body_of(ann.get(f"{REPORT}/threads"))["results"]
    assert round(thread["value_then"], 3) == 0.997
    assert thread["value_now"] == pytest.approx(expected[FIRST_RATIO])
    pinned = browser().get(link_url)
    assert pinned.status_code == 200
    assert f"{expected[FIRST_RATIO]:.3f}" not in pinned.text


def follow_greeting(site):
    """Do what `benchsite serve --demo` printed, word for word."""
    require("curl")
    [demo] = re.findall(r"The demo:\s+(\S+)", site.output)
    [link] = re.findall(r"\S+/accounts/link/\S+", site.output)
    [line] = re.findall(r"^ +curl .*", site.output, re.MULTILINE)
    reply = json.loads(run("sh", "-c", line, env=site.environment, cwd=site.server.log_path.parent))
    assert reply["rows"] == 144
    [export] = re.findall(r"^ +export .*", site.output, re.MULTILINE)
    upload = f'{export}; "$0" upload sandbox/meltdown "$1" --name qps.csv'
    printed = run("sh", "-c", upload, site.benchsite, MELTDOWN / "qps.csv", env=site.environment)
    assert reply["report_url"] in printed

    admin = browser()
    assert browser().get(link).status_code == 200  # as a chat program's preview would
    sign_in_by_link(admin, link)
    assert browser().get(link).status_code == 404
    for url in (reply["report_url"], demo):
        ready(admin, url.replace(site.url, f"{site.url}/api/v1"))
    check_page_and_its_files(admin, reply["report_url"], "pti enabled")
    check_page_and_its_files(browser(), demo, "0.997")
    check_page_and_its_files(admin, f"{site.url}/api/docs", "<title>")
