"""The explorer: from an address to a block, or to what to change."""

from pathlib import Path
from urllib.parse import urlencode

import pytest

from benchsite.jobs.models import Job
from reports.analysis.language.document import parse
from reports.explorer.question import KINDS
from reports.explorer.tasks import EXPLORE
from reports.models import PreviewResult, Report
from tests.web.cast import DATASET, PROJECT, REPORT, RESULTS, ok, run_awaited_jobs

FIXTURES = Path(__file__).parents[1] / "formats/fixtures"
SWEEP = "version,threads,test,qps,p95_ms\n" + "".join(
    f"{version},{threads},{test},{100 * threads * speed * size},{threads / speed}\n"
    for version, speed in (("8.0", 1), ("8.4", 2), ("9.6", 5))
    for threads in (1, 16, 64)
    for test, size in (("read", 1), ("write", 3))
)


class Explored:
    def __init__(self, person, query=""):
        self.person = person
        address = f"{DATASET}/explore/answer?{query if isinstance(query, str) else urlencode(query, True)}"
        if (reply := person.browser.get(address)).status_code == 204:
            run_awaited_jobs()
            reply = person.browser.get(address)
        self.html, self.context = ok(reply), reply.context
        self.problem, self.text = self.context["problem"], self.context["block_text"]
        self.keys = self.text and next(iter(parse(self.text).blocks.values())).yaml.data

    def cured(self, label):
        return Explored(self.person, self.problem["cures"][label])


def send(person, files):
    for name, text in files.items():
        ok(person.send(text, urlencode({"name": name})), 201)


def test_it_starts_from_the_overview_and_a_report_gets_the_numbers_that_it_showed(owner):
    send(owner, {"sweep.csv": SWEEP})
    start = Explored(owner).keys
    assert (start["metrics"], start["compare"]["along"]) == (["qps"], "version")
    asked = Explored(owner, "metric=p95_ms&only.threads=64&against.version=8.4&only.version=9.6")
    assert (asked.keys["where"], "0.40" in asked.html) == (
        {"threads": ["64"], "version": ["8.4", "9.6"]},
        True,
    )
    owner.save(asked.text)
    assert owner.ratios("p95_ms") == {"read": pytest.approx(0.4), "write": pytest.approx(0.4)}


def test_ticks_keep_the_first_as_the_baseline(owner):
    send(owner, {"sweep.csv": SWEEP})
    keys = Explored(owner, "only.version=9.6").keys
    assert (keys["compare"]["base"], keys["where"]) == ("8.0", {"version": ["8.0", "9.6"]})


def test_a_histogram_is_drawn_as_one_whatever_the_table_compared(owner):
    counts = {"old": (90, 9, 1), "new": (50, 40, 10)}
    rows = (
        f"{config},{ms}ms,{n}\n"
        for config, own in counts.items()
        for ms, n in zip((1, 4, 16), own, strict=True)
    )
    send(owner, {"h.csv": "config,bucket,count\n" + "".join(rows)})
    keys = Explored(owner, "as=ratio&kind=cdf").keys
    assert (keys["x"], keys["series"], "compare" in keys) == ("bucket", ["config"], False)
    assert Explored(owner, "as=ratio&kind=stacked").problem is None


def test_every_kind_places_every_dimension_and_keeps_the_other_kinds_choices(owner):
    send(owner, {"sweep.csv": SWEEP})
    for kind in KINDS.keys() - {"box", "cdf"}:
        shown = Explored(
            owner, f"kind={kind}&metric=qps&as=values&summary=max" + "&metric=p95_ms" * (kind == "scatter")
        )
        assert (shown.problem, "repeats" in shown.keys, "summary" in shown.keys) == (
            None,
            False,
            kind == "table",
        )
        assert (["summary", "max"] in shown.context["unshown"]) == (kind != "table")
    line = Explored(owner, "kind=line").keys
    assert (line["x"], line["series"], line["facet"]) == (["threads"], ["version"], ["test"])
    assert "of 6 " in Explored(owner, "kind=box&as.spread=ratio").context["figure"]
    ranked = Explored(owner, "compare=&rank=test&order=best&top=1&summary=")
    assert ("write" in ranked.context["figure"], ">read<" in ranked.context["figure"]) == (True, False)


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("metric=", "Tick a metric"),
        ("only.test=gone", "Loosen the filters"),
        ("against.version=8.4&only.version=8.4&except.version=1", "under “Against”"),
        ("kind=scatter", "two metrics"),
        ("kind=cdf&as.spread=ratio&place.threads=buckets", "compares no histograms"),
        ("kind=box&place.test=facet&place.threads=facet&compare=", "of one number"),
        ("place.test=cols&place.threads=repeats&place.version=cols", "Choose no summary"),
        ("only.version=8.0", "nothing to compare"),
        ("place.version=repeats", "kept apart"),
    ],
)
def test_a_choice_without_an_answer_says_what_to_change_and_its_cures_work(owner, query, said):
    send(owner, {"sweep.csv": SWEEP})
    shown = Explored(owner, query)
    assert (said in shown.problem["text"], shown.text, "Show as" in shown.html) == (True, "", True)
    assert [label for label in shown.problem["cures"] if not shown.cured(label).text] == []


def test_files_that_are_not_repeats_offer_both_cures(owner):
    send(owner, {"ssd/a.csv": RESULTS, "hdd/a.csv": RESULTS.replace("97", "42")})
    shown = Explored(owner, "data=all&compare=config")
    assert "nothing says that they are repeats" in shown.problem["text"]
    assert "repeats:" not in shown.html
    assert all(each in shown.cured("Show them apart").html for each in ("0.97", "0.42"))
    assert shown.cured("Pool them as repeats").keys["repeats"] == ["file"]


def test_names_stay_text_and_a_star_is_no_pattern(owner):
    rows = "select *,best,1\nselect *,9.10,2\nselect * x,best,3\nselect * x,9.10,9\n"
    send(owner, {"odd.csv": '"a: <b>",config,qps\n' + rows})
    title = "```\n{{ x }}: #1 <i>"
    query = {"compare": "config", "against.config": "best", "only.a: <b>": "select *", "title": title}
    shown = Explored(owner, query)
    assert (shown.keys["title"], shown.keys["compare"]["base"]) == ("``` {{ x }}: #1 <i>", {"value": "best"})
    assert ("select * x" in shown.context["figure"], "<b>" in shown.html, "<i>" in shown.html) == (False,) * 3


def test_samples_are_drawn_over_time_or_folded(owner):
    send(owner, {"oltp.txt": (FIXTURES / "databases/sysbench-1.0-oltp.txt").read_text()})
    [data] = [field for field in Explored(owner).context["sections"][0] if field["name"] == "data"]
    name = next(name for name, label in data["options"] if "over time" in label)
    assert Explored(owner, f"data={name}&kind=line").keys["x"] == ["time"]
    assert Explored(owner, f"data={name}&place.time=p99").keys["reduce"] == {"over": "time", "stat": "p99"}


def test_a_history_starts_from_its_newest_runs_and_follows_new_ones(owner):
    def night(day):
        return f"commit,date,test,qps\nc{day},2026-03-0{day},scan,{100 + day}\n"

    send(owner, {f"{day}.csv": night(day) for day in range(1, 8)})
    assert [f">c{day}<" in Explored(owner).context["figure"] for day in (2, 3, 7)] == [False, True, True]
    assert Explored(owner, "kind=box").cured("Spread over the runs").keys["repeats"] == ["date", "commit"]
    send(owner, {"8.csv": night(8)})
    assert all(f">c{day}<" in Explored(owner, "last=").context["figure"] for day in (1, 8))


def test_many_questions_make_one_job_and_only_the_last_is_answered(owner, study):
    for way in ("percent", "share", "difference"):
        assert owner.browser.get(f"{DATASET}/explore/answer?as={way}").status_code == 204
    assert Job.objects.filter(task=EXPLORE).count() == 1
    run_awaited_jobs()
    assert owner.browser.get(f"{DATASET}/explore/answer?as=percent").status_code == 204
    assert "as: difference" in ok(owner.browser.get(f"{DATASET}/explore/answer?as=difference"))


def test_adding_only_opens_the_editor_and_an_expired_answer_leads_back(owner, member):
    assert "Add to a report" not in ok(member("viewer").browser.get(f"{DATASET}/explore"))
    shown = Explored(owner, "as=percent")
    add = f"{DATASET}/explore/add?add={shown.context['fingerprint']}&question=as%3Dpercent"
    editor = owner.browser.get(f"{add}&report=study", follow=True)
    assert (editor.wsgi_request.path, editor.context["added"]) == (f"{REPORT}/edit", shown.text)
    new = owner.browser.get(f"{add}&title=Run+%232", follow=True)
    assert (new.wsgi_request.path, parse(new.context["source"]).title) == (f"{PROJECT}/new-report", "Run #2")
    assert Report.objects.get(slug="study").revisions.count() == 1
    PreviewResult.objects.all().delete()
    assert owner.browser.get(f"{add}&report=study").url == f"{DATASET}/explore?as=percent"
