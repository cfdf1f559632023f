import pytest

from reports.diffs.text_changes import merged
from reports.models import Report
from tests.web.cast import PROJECT, REPORT, RESULTS, TEXT, ok, run_awaited_jobs, run_jobs, run_queued_jobs

WITH_PARAMS = TEXT.replace("title: A study", "title: A study\nparams: {base: old}").replace(
    "base: old}\n`", "base: $base}\n`"
)


def opened(person):
    """The editor's hidden fields."""
    context = person.page("/edit").context
    ids = {"report_id": context["report"].pk, "base_id": context["base"].pk}
    return {**ids, "base": context["base"].number, "audience": context["audience"]}


def save(person, form, source, **more):
    response = person.page("/edit", {**form, "source": source.replace("\n", "\r\n"), **more}, htmx=True)
    run_jobs()
    return response


def newest(slug="study"):
    return Report.objects.get(slug=slug).newest


def asked(person, source, **form):
    return person.browser.post(f"{PROJECT}/preview", {"source": source, **form}).context["preview"]


def preview(person, source, **form):
    if (shown := asked(person, source, **form)).is_computing:
        run_awaited_jobs()
        shown = asked(person, source, **form)
    assert not shown.is_computing
    return shown


def test_a_preview_uses_the_newest_data_and_makes_no_revision(owner, study):
    ok(owner.send(RESULTS.replace("97", "42")), 201)
    form = opened(owner)
    assert asked(owner, TEXT, **form).is_computing
    run_queued_jobs()
    assert ("0.42" in asked(owner, TEXT, **form).html, newest().number) == (True, 1)


def test_a_preview_gives_each_mistakes_line(owner, study):
    shown = preview(owner, TEXT.replace("runs", "run") + "\n{{ nothing }}\n\n![](a.png)\n")
    assert [problem.line for problem in shown.problems] == [9, 13, 15]
    assert "did you mean `runs`" in shown.problems[0].message
    unreadable = preview(owner, TEXT.replace("from:", "form:"))
    assert (unreadable.html, unreadable.problems[0].line) == (None, 9)


def test_a_preview_reads_nothing_of_another_project(owner, outsider, study):
    ok(owner.api("PUT", f"{REPORT}/attachments/a.cnf", "password"), 201)
    ok(owner.api("PUT", f"{REPORT}/attachments/b.cnf", "other"), 201)
    outsider.upload(dataset="/projects/own/datasets/mine")
    form = {**opened(owner), "source": TEXT + "```diff a.cnf b.cnf\n```\n"}
    assert "password" in preview(owner, **form).html
    html = ok(outsider.browser.post("/projects/own/preview", form))
    assert "password" not in html
    assert "0.97" not in html


def test_saving_keeps_the_params_that_the_text_still_declares(owner, study):
    owner.save(WITH_PARAMS, "?param=base=new")
    assert "1.03" in preview(owner, WITH_PARAMS, **opened(owner)).html
    save(owner, opened(owner), WITH_PARAMS + "More.\n")
    assert (newest().source, newest().params) == (WITH_PARAMS + "More.\n", {"base": "new"})
    save(owner, opened(owner), TEXT)
    assert (newest().source, newest().params) == (TEXT, {})


@pytest.mark.parametrize("source", ["", "a\0", "a" * (2**20 + 1), TEXT.replace("runs", "x")], ids=len)
def test_a_bad_text_is_not_saved(owner, study, source):
    assert "Not saved" in ok(save(owner, opened(owner), source))
    assert newest().source == TEXT


def test_new_data_is_no_conflict(owner, study):
    form = opened(owner)
    owner.upload(RESULTS.replace("97", "42"))
    assert save(owner, form, "# Mine\n")["HX-Redirect"] == REPORT


def test_overwriting_replaces_only_the_revision_that_was_shown(owner, member):
    editor, form = member("editor"), opened(owner)
    editor.save("# Second\n")
    assert "+# Second" in ok(save(owner, form, "# Mine\n"))
    editor.save("# Third\n")
    assert "+# Third" in ok(save(owner, form, "# Mine\n", replace=2))
    assert newest().title == "Third"
    save(owner, form, "# Mine\n", replace=3)
    assert newest().title == "Mine"


def test_a_save_follows_a_rename_but_not_to_a_report_that_took_the_name(owner, study):
    form = opened(owner)
    owner.share(slug="final")
    assert save(owner, form, "# Mine\n")["HX-Redirect"].endswith("/final")
    [former] = ok(owner.api("GET", f"{PROJECT}/former-names"))["results"]
    ok(owner.api("DELETE", f"{PROJECT}/former-names/{former['id']}"), 204)
    ok(owner.api("PUT", REPORT, TEXT), 201)
    assert save(owner, form, "# Mine\n").status_code == 412


def test_a_save_stops_if_the_report_was_shared_after_the_editor_opened(owner, anonymous, study):
    form = opened(owner)
    owner.share(visibility="public")
    assert "Save again to publish to anyone" in ok(save(owner, form, "# Unreleased\n"))
    assert anonymous.report()["title"] == "A study"


def test_the_editor_names_everyone_a_save_reaches(owner, outsider, study):
    assert opened(owner)["audience"] == ""
    owner.new_link()
    ok(owner.api("PUT", f"{REPORT}/people/outsider", {"role": "view"}))
    assert opened(owner)["audience"] == "1 named person and the holders of 1 secret link"


def test_a_new_report_does_not_replace_one_of_its_name(owner, study):
    reply = owner.browser.post(f"{PROJECT}/new-report", {"slug": "study", "source": "# Mine"})
    assert "already a report" in ok(reply)
    assert newest().source == TEXT


@pytest.mark.parametrize(
    ("mine", "theirs", "both"),
    [
        ("Abcde", "abcdE", "AbcdE"),
        ("abde", "abcdef", "abdef"),
        ("aXcde", "aXcdE", "aXcdE"),
        ("aXcde", "aYcde", None),
    ],
)
def test_merging_takes_both_edits_unless_they_meet(mine, theirs, both):
    assert merged(*map("\n".join, ("abcde", mine, theirs))) == (both and "\n".join(both))
