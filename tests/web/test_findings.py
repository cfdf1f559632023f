import re
from datetime import UTC, datetime, timedelta

import pytest

from reports.history import signals
from reports.history.status import has_stopped
from tests.web.cast import PROJECT, ok
from tests.web.nights import NIGHTLY, commit, findings, moved, rows, run_of, send_night, send_rows

SLOWER = {"scan": 1.5, "load": 1.2}


@pytest.fixture
def announced():
    heard = []

    def hear(signal, finding, **_):
        heard.append(("opened" if signal is signals.finding_opened else "undone", finding.pk))

    for signal in (signals.finding_opened, signals.finding_undone):
        signal.connect(hear)
    yield heard
    for signal in (signals.finding_opened, signals.finding_undone):
        signal.disconnect(hear)


@pytest.fixture
def finding(owner, announced):
    """Two tests of four got slower on night 20. Nights 18 and 19 have not come."""
    send_rows(owner, rows(range(18)) + rows(range(20, 24), **SLOWER))
    [found] = findings(owner)
    return found


def triage(person, finding, status=200, **fields):
    return ok(person.api("PATCH", f"{PROJECT}/findings/{finding['id']}", fields), status)


def test_a_lasting_change_is_one_finding_and_a_spike_is_none(owner, announced):
    send_rows(owner, rows(range(13)) + rows([13], join=3) + rows(range(14, 18)))
    for night in range(18, 25):
        send_night(owner, night, **SLOWER)
    [found] = findings(owner)
    assert (found["commit"], found["previous_commit"]) == (commit(18), commit(17))
    assert (found["dataset"], found["direction"], found["state"]) == ("nightly", "worse", "open")
    changes = {each["dims"]["test"]: each["change"] for each in found["results"]}
    assert changes == pytest.approx(SLOWER, abs=0.02)
    assert announced == [("opened", found["id"])]
    assert moved(run_of(owner, 24)) == {}


def test_a_commit_that_slows_two_testbeds_is_one_finding(owner):
    for bed in ("a", "b"):
        send_rows(owner, rows(range(12)) + rows(range(12, 16), scan=2), f"name=h.csv&label=testbed={bed}")
    [found] = findings(owner)
    assert sorted(each["testbed"] for each in found["results"]) == ["a", "b"]


@pytest.mark.each_database
def test_it_keeps_its_triage_as_late_runs_narrow_it_down_and_when_it_is_undone(owner, finding, announced):
    thread = f"{PROJECT}/findings/{finding['id']}/comments"
    triage(owner, finding, state="confirmed", assignee="owner", link="https://bugs.example/7")
    for _ in range(2):
        ok(owner.api("POST", thread, {"body": "The new lock"}, headers={"Idempotency-Key": "once"}), 201)
    send_night(owner, 18)
    send_night(owner, 19, **SLOWER)
    ok(owner.api("PATCH", NIGHTLY, {"main_branch": "trunk"}))
    send_rows(owner, rows(range(24, 30), **SLOWER) + rows(range(30, 38)), "name=later.csv")

    [now] = findings(owner)
    assert (now["id"], now["commit"], now["previous_commit"]) == (finding["id"], commit(19), commit(18))
    assert (now["state"], now["assignee"], now["link"]) == ("confirmed", "owner", "https://bugs.example/7")
    assert now["undone_by"] == commit(30)
    assert [each["body"] for each in ok(owner.api("GET", thread))["results"]] == ["The new lock"]
    assert announced == [("opened", finding["id"]), ("undone", finding["id"])]
    assert "Nothing is wrong" in ok(owner.browser.get(PROJECT))


def test_it_is_fixed_once_all_of_it_is_undone_and_a_relapse_is_a_new_one(owner, finding):
    send_rows(owner, rows(range(24, 32), load=1.2), "name=a.csv")
    assert [(each["state"], each["undone_by"]) for each in findings(owner)] == [("open", None)]
    send_rows(owner, rows(range(32, 40)) + rows(range(40, 44), scan=1.5), "name=b.csv")
    assert [(each["state"], each["commit"]) for each in findings(owner)] == [
        ("fixed", commit(20)),
        ("open", commit(40)),
    ]


def test_losing_a_gain_is_a_finding(owner):
    send_rows(owner, rows(range(12)) + rows(range(12, 22), scan=0.5) + rows(range(22, 26)))
    assert [(each["direction"], each["undone_by"]) for each in findings(owner)] == [
        ("better", commit(22)),
        ("worse", None),
    ]


def test_a_correction_withdraws_it_and_its_return_is_no_news(owner, finding, announced):
    send_rows(owner, rows(range(20, 24)))
    assert findings(owner) == []
    assert "no longer show" in ok(owner.browser.get(finding["url"]))
    send_rows(owner, rows(range(20, 24), **SLOWER))
    assert [each["id"] for each in findings(owner)] == [finding["id"]]
    assert len(announced) == 1


def test_an_imported_historys_old_findings_are_not_announced(owner, announced):
    send_rows(owner, rows(range(10)) + rows(range(10, 40), scan=2))
    assert (len(findings(owner)), announced) == (1, [])


def test_triage_refuses_what_it_cannot_keep(owner, outsider, finding):
    for fields in (
        {"state": "done"},
        {"assignee": "outsider"},
        {"link": "javascript:alert(1)"},
        {"sate": "x"},
    ):
        triage(owner, finding, 422, **fields)
    assert findings(owner) == [finding]


def test_a_form_from_an_old_tab_changes_only_what_was_changed_on_it(owner, finding):
    triage(owner, finding, state="expected")
    form = {"state": "open", "was_state": "open", "assignee": "owner", "was_assignee": ""}
    owner.browser.post(f"{finding['url']}/triage", form)
    assert [(each["state"], each["assignee"]) for each in findings(owner, "state=expected")] == [
        ("expected", "owner")
    ]


def test_findings_that_are_ticked_get_the_state_and_no_other(owner, finding):
    send_rows(owner, rows(range(24, 30), **SLOWER) + rows(range(30, 34), join=2, **SLOWER), "name=b.csv")
    owner.browser.post(f"{PROJECT}/findings/triage", {"finding": [finding["id"]], "state": "expected"})
    assert [each["state"] for each in findings(owner)] == ["expected", "open"]


@pytest.mark.parametrize("address", ["git@example.org:db/core.git", "https://example.org/db/core/"])
def test_commits_and_ranges_link_to_the_repository(owner, finding, address):
    ok(owner.api("PATCH", NIGHTLY, {"repository": address}))
    assert f"https://example.org/db/core/compare/{commit(17)}...{commit(20)}" in ok(
        owner.browser.get(finding["url"])
    )
    assert f"https://example.org/db/core/commit/{commit(20)}" in ok(
        owner.browser.get(run_of(owner, 20)["url"])
    )
    ok(owner.api("PATCH", NIGHTLY, {"repository": "https://ci:secret@example.org/db"}), 422)


def test_the_project_page_says_what_is_wrong_until_it_is_dealt_with(owner, finding):
    def answer():
        return re.search('class="answer">(.*?)<', ok(owner.browser.get(PROJECT)))[1]

    assert answer() == "1 open finding · 1 history has stopped reporting"
    triage(owner, finding, state="expected")
    ok(owner.api("POST", f"{NIGHTLY}/notes", {"run": commit(23), "text": "Ended", "is_last": True}), 201)
    assert answer() == "Nothing is wrong"
    send_night(owner, 30, join=2, **SLOWER)
    assert answer() == "1 latest run is worse"


@pytest.mark.parametrize(
    ("days", "silent", "expected"),
    [
        (range(20), 1.5, False),
        (range(20), 3.5, True),
        ([day for day in range(26) if day % 7 < 5], 4, False),  # a long weekend
        (range(0, 70, 7), 10, False),
        (range(0, 70, 7), 22, True),
        ([hour / 24 for hour in range(20)], 100, False),  # one study
    ],
)
def test_a_history_has_stopped_when_it_is_silent_for_longer_than_usual(days, silent, expected):
    times = [datetime(2026, 3, 2, tzinfo=UTC) + timedelta(days=day) for day in days]
    assert has_stopped(times, times[-1] + timedelta(days=silent)) == expected


def test_a_shared_overview_shows_outsiders_no_finding_or_run(owner, anonymous, outsider, finding):
    overview = send_night(owner, 24, "branch=secret-plan", **SLOWER)["report_url"].removeprefix(
        "http://testserver"
    )
    ok(owner.api("PATCH", overview, {"visibility": "public"}))
    findings(owner)
    assert "1 open finding" in ok(owner.browser.get(overview))
    for person, path in (
        (anonymous, overview),
        (outsider, overview),
        (owner, f"{overview}/as-outsider"),
        (outsider, PROJECT),
    ):
        page = ok(person.browser.get(path))
        assert not re.search("open finding|/findings|/runs|latest run", page), path
