import pytest

from reports.diffs import cell_changes
from tests.web.cast import PROJECT, REPORT, RESULTS, TEXT, ok, run_jobs


def diff(person, query=""):
    return ok(person.api("GET", f"{REPORT}/diff?{query}"))


def named(listed):
    return [(cell["kind"], *cell["dims"].values()) for cell in listed["cells"]]


def test_history_says_what_made_each_revision_and_which_is_pinned(owner, study):
    owner.save(TEXT + "[config](my.cnf)\n")
    owner.share(visibility="public")
    owner.upload(RESULTS.replace("97", "42"))
    ok(owner.api("PUT", f"{REPORT}/attachments/my.cnf", "a = 1"), 201)
    revisions = ok(owner.api("GET", f"{REPORT}/revisions"))["results"]
    assert [(each["author"], each["changed"], each["pinned"]) for each in revisions] == [
        ("owner", [], False),
        ("owner", ["text"], True),
        (None, ["data"], False),
        (None, ["attachments"], False),
    ]
    run_jobs()
    assert diff(owner)["attachments"] == ["my.cnf"]


def test_cells_are_matched_by_their_dimensions_and_the_largest_move_is_first(owner, study):
    owner.upload("test,config,qps\nadd,old,1\nadd,new,1\nscan,new,50\nscan,old,101\n")
    changes = diff(owner)
    assert named(changes["moved"]) == [("ratio", "scan"), ("value", "scan", "new"), ("value", "scan", "old")]
    last = changes["moved"]["cells"][-1]
    assert (last["before"], last["after"], last["change"]) == (100, 101, pytest.approx(0.01))
    assert [{name[1] for name in named(changes[key])} for key in ("appeared", "gone")] == [{"add"}, {"load"}]
    assert changes["text"] == []


def test_another_layout_moves_no_cell_and_another_block_appears(owner, study):
    more = "order: {config: [new, old]}\nrows: [config]\ncols: [test]\n```\n```chart\nid: bars\nuse: main\n"
    owner.save(TEXT.replace("old}\n", f"old}}\n{more}"))
    changes = diff(owner)
    assert (changes["moved"]["total"], changes["gone"]["total"], changes["unchanged"]) == (0, 0, 6)
    assert {cell["block"] for cell in changes["appeared"]["cells"]} == {"bars"}
    assert "+rows: [config]" in changes["text"]
    assert diff(owner, "old=2&new=1")["gone"]["total"] == changes["appeared"]["total"]


def test_a_ratio_that_lost_its_number_comes_first(owner, study):
    owner.upload(RESULTS.replace("100", "0"))
    first, second = diff(owner)["moved"]["cells"]
    assert (first["before"], first["after"], first["change"], second["change"]) == (0.97, None, None, -1)
    assert "-100.0%" in ok(owner.page("/diff"))


def test_a_failed_block_is_not_taken_for_gone(owner, study):
    owner.upload(RESULTS.replace("old", "older"))
    changes = diff(owner)
    assert (changes["failed_blocks"], changes["gone"]["total"]) == (["main"], 0)


def test_a_diff_lists_only_the_largest_moves(owner, study, monkeypatch):
    monkeypatch.setattr(cell_changes, "MOST_LISTED", 2)
    owner.upload("test,config,qps\nscan,old,101\nscan,new,98\nload,old,500\nload,new,600\n")
    moved = diff(owner)["moved"]
    assert (moved["total"], named(moved)) == (5, [("value", "load", "old"), ("value", "load", "new")])


def test_a_diff_does_not_answer_before_the_tables_are_there(owner, study):
    ok(owner.send(RESULTS.replace("97", "42")), 201)
    assert owner.api("GET", f"{REPORT}/diff").status_code == 503
    assert "Computing" in ok(owner.page("/diff"))
    assert owner.api("GET", f"{REPORT}/diff?old=9").status_code == 404


def test_restoring_puts_the_old_text_over_the_newest_data_unless_the_text_has_changed(owner, study):
    stale = {"If-Match": owner.api("GET", REPORT)["ETag"]}
    owner.save("# Spoilt")
    owner.upload(RESULTS.replace("97", "42"))
    ok(owner.api("POST", f"{REPORT}/revisions/1/restore", headers=stale), 412)
    assert owner.page("/revisions/1/restore", {}).status_code == 412
    assert ok(owner.api("POST", f"{REPORT}/revisions/1/restore"))["revision"] == 3
    run_jobs()
    assert owner.ratios()["scan"] == 0.42


def test_restoring_from_a_page_stops_if_the_report_has_been_shared_since(owner, study):
    owner.save("# Fit to publish")
    form = {"based_on": owner.page("/diff").context["based_on"]}
    owner.share(visibility="public")
    assert owner.page("/revisions/1/restore", form).status_code == 409


def test_an_overview_is_not_frozen_by_a_restore(owner, study):
    ok(owner.api("POST", f"{PROJECT}/reports/runs-overview/revisions/1/restore"), 409)
