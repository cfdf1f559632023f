"""Every route, as every kind of reader, in search of markers that they must not be given."""

import json
from collections import defaultdict
from dataclasses import replace
from difflib import unified_diff
from functools import partial
from itertools import product

import pytest

from reports.render.exports.formats import MEDIA_TYPES
from tests.web.access import BLOCK, P, R, S
from tests.web.cast import DATASET, PROJECT, REPORT, ok, run_jobs
from tests.web.leaks.crawling import Call, ask, every_call
from tests.web.leaks.planting import INVITED, MEMBERS_ONLY, ROWS, SCAN, SHOWN, WORDS, Planted, markers_in

NOTHING = set()
MISSING = "987654"  # as an id, a number or a name
SAME_FOR_ALL = {"api/v1/openapi.json", "api/v1/blocks.schema.json", "benchsite.pyz"}  # and slow to make
VIEWS = "main.show=values&main.base=new&main.transpose=1&bars.show=values&whole=1"
WRITES_TOO = {"rival", "removed", "revoked link", "grantee", "live link", "public"}  # the others only read


class Crawl:
    def __init__(self, site):
        self.site, self.calls, self.wrong, self.found = site, every_call(), [], {}

    def ask(self, name, call, allowed):
        answer = ask(self.site, name, call)
        markers = answer.markers - markers_in(f"{call.query} {call.body}")  # what was sent may be echoed
        self.found.setdefault(name, set()).update(markers)
        if markers - allowed or answer.status >= 500:
            self.wrong.append(f"{answer.asked} gave {answer.status} with {sorted(markers - allowed)}")
        return answer

    def alike(self, name, allowed, call_with, hidden, missing=MISSING):
        """`call_with` makes a call of a name or an id."""
        one, other = (self.ask(name, call_with(each), allowed) for each in (hidden, missing))
        self.same(one, other, hidden, missing)

    def same(self, one, other, *echoed):
        texts = [answer.without(*echoed).splitlines() for answer in (one, other)]
        if texts[0] != texts[1]:
            lines = [line[:200] for line in unified_diff(*texts, n=0, lineterm="")][3:7]
            self.wrong.append(f"{one.asked} differs from {other.asked}: {lines}")

    def calls_of(self, name):
        """A link adds nothing to its holder's rights on other pages, and without one there is no secret."""
        calls = [call for call in self.calls if call.method == "GET" or name in WRITES_TOO]
        if self.site.people[name].link:
            return [call for call in calls if call.route.startswith((S, f"api/v1/{R}", "api/v1/search"))]
        calls = [call for call in calls if call.route not in SAME_FOR_ALL or name == "stranger"]
        return [call for call in calls if not call.route.startswith(S)]

    def hidden_in(self, call):
        """For each hidden thing that the call could name: a maker of such calls, and its name."""
        for parameter, values in self.site.hidden.items():
            if parameter in call.parameters:
                yield from ((partial(call.with_id, parameter), each) for each in values)
        if call.method == "GET" and {"report", "secret"} & {*call.parameters}:
            yield from ((lambda number: call.but(f"revision={number}"), each) for each in self.site.unshared)


def variants(call):
    """Other ways to read what a call reads."""
    if "block" in call.parameters and "suffix" not in call.parameters:
        yield from (call.but(block=block) for block in ("bars", "broken"))
    if "cell" in call.parameters:
        yield from (call.but(cell=cell) for cell in (1, 6, 8))
    if call.route.endswith((R, S, BLOCK, "/figure")):
        yield call.but(VIEWS)
    if call.route == f"{S}/export.<name:suffix>" and call.ids["suffix"] != "zip":
        yield from (call.but("threads=true", suffix=suffix) for suffix in MEDIA_TYPES)


def as_member(crawl):
    """First, so that every cache is full of what only members may have."""
    everything = INVITED | MEMBERS_ONLY
    for call in crawl.calls_of("owner"):
        is_preview = "as-outsider" in call.route
        if not is_preview and crawl.ask("owner", call, everything).status == 200:
            # Caches are by revision, so it is the readers' one that must be in them.
            pinned = call.but(f"revision={crawl.site.report.pinned.number}")
            for variant in (pinned, *variants(pinned)) if "report" in call.parameters else ():
                crawl.ask("owner", variant, everything)
            if call.route.endswith((R, BLOCK, "/figure", "/threads", "<path:name>")):
                for call_with, hidden in crawl.hidden_in(call):
                    crawl.ask("owner", call_with(hidden), everything)
    for call in (Call("GET", R), Call("GET", f"api/v1/{R}/threads")):
        crawl.ask("owner", call.but(report="vault"), everything)
    for call in crawl.calls_of("owner"):
        if "as-outsider" in call.route:
            crawl.ask("owner", call, INVITED)


def as_stranger(crawl, name, parameter=None, hidden=None, allowed=NOTHING):
    """With a `parameter`, each route that has it must answer for `hidden` as it does for a missing one."""
    for call in crawl.calls_of(name):
        named = {*call.parameters, *(["secret"] if "report" in call.parameters else [])} - set(call.ids)
        # Names of projects are unique, so writing under one that is free makes the project.
        makes_project = parameter == "project" and call.method != "GET" and call.route.startswith("api/")
        if parameter in named and not makes_project:
            crawl.alike(name, allowed, partial(call.with_id, parameter), hidden)
        else:
            crawl.ask(name, call, allowed)


def as_reader(crawl, name, allowed):
    """Gives the calls that were let in."""
    admitted = [call for call in crawl.calls_of(name) if crawl.ask(name, call, allowed).status < 300]
    for call in admitted:
        for variant in variants(call) if call.method == "GET" else ():
            crawl.ask(name, variant, allowed)
    return admitted


def naming_what_is_hidden(crawl, name, allowed, calls):
    for call in calls:
        for call_with, hidden in crawl.hidden_in(call):
            crawl.alike(name, allowed, call_with, hidden)


def guessing_words(crawl, name, allowed):
    """Naming a hidden word must answer as naming any other does, and a near miss must not be corrected."""
    threads = Call("POST", f"api/v1/{R}/threads")
    guesses = [
        lambda word: Call("GET", f"{S}{BLOCK}", query=f"main.filter={word}&main.base={word}"),
        lambda word: Call("GET", f"api/v1/{R}{BLOCK}/drill", query=f"cell=test={word},of=new"),
        lambda word: replace(threads, body={"body": "x", "anchor": SCAN | {"dims": {"test": word}}}),
        lambda word: replace(threads, body={"body": "x", "anchor": {"paragraph": word}}),
        lambda word: Call("GET", S, query="cell=" + json.dumps(SCAN | {"dims": {"test": word}})),
    ]
    for call_with, word in product(guesses, ("zqfiltered", "zqunrenamed", "zqnewerrow", "zqreference")):
        crawl.alike(name, allowed, call_with, word, word[:-1] + "x")


def searching(crawl, name, allowed):
    person = crawl.site.people[name]
    finds = {word for word in WORDS if ok(person.api("GET", f"/search?q={word}"))["results"]}
    assert finds == allowed & {"zqtitle", "zqtag", "zqprose"}, name
    for route, (field, word) in product(
        ("", P), [("q", "zqvaultprose"), ("q", "47.3"), ("tag", "zqvaulttag")]
    ):
        crawl.alike(name, allowed, lambda each, r=route, f=field: Call("GET", r, query=f"{f}={each}"), word)


def from_another_project(crawl):
    """Its owner's editor and reports can name anything, and must reach none of it."""
    report, own = crawl.site.report, {"project": "rival", "dataset": "theirs", "report": "theirs-overview"}
    draft = {"report_id": report.pk, "base_id": report.latest_id, "dataset": "runs"}
    for dataset in ("runs", "perf/runs"):
        source = f"[f](my.cnf)\n```table\nfrom: {dataset}\n```\n```diff one.cnf two.cnf\n```"
        for route in ("preview", "new-report"):
            crawl.ask("rival", Call("POST", f"{P}/{route}", own, body=draft | {"source": source}), NOTHING)
        crawl.ask("rival", Call("PUT", f"api/v1/{R}", own, body=source), NOTHING)
        run_jobs()
        crawl.ask("rival", Call("POST", f"{P}/preview", own, body=draft | {"source": source}), NOTHING)
    crawl.site.owner.browser.get(answer := f"{DATASET}/explore/answer")
    run_jobs()
    add = f"add={crawl.site.owner.browser.get(answer).context['fingerprint']}"
    assert (
        crawl.site.people["rival"].browser.get(f"/projects/rival/new-report?{add}").context["added"] is None
    )
    for call in crawl.calls_of("rival"):  # this project's ids, under the name of theirs
        for parameter in {"upload", "link", "thread", "invitation"} & set(call.parameters):
            crawl.alike(
                "rival", NOTHING, partial(call.but(**own).with_id, parameter), crawl.site.ids[parameter]
            )


def changing_what_is_hidden(crawl, name, calls):
    """That must change nothing for a reader: no ETag, count, date or order."""
    owner = crawl.site.owner
    before = [ask(crawl.site, name, call) for call in calls]
    owner.upload(ROWS.format(new=5))
    owner.comment("More", audience="members", anchor=SCAN)
    ok(owner.api("PUT", f"{REPORT}/attachments/my.cnf", "Newest\n"), 201)
    ok(owner.api("PUT", f"{PROJECT}/reports/another", "---\ntags: [zqtag]\n---\nzqprose"), 201)
    run_jobs()
    for call, answer in zip(calls, before, strict=True):
        crawl.same(answer, ask(crawl.site, name, call))


@pytest.fixture
def site(owner, member, settings):
    settings.SENDS_MAIL, settings.COMMENT_RATE = True, ""
    settings.ANONYMOUS_RATES = dict.fromkeys(settings.ANONYMOUS_RATES, "")
    return Planted(owner, member)


def test_no_marker_reaches_anyone_who_may_not_have_it(site, mailoutbox):
    """One test, because the site is slow to plant and the order matters."""
    crawl = Crawl(site)
    as_member(crawl)

    as_stranger(crawl, "anonymous", "project", "perf")
    as_stranger(crawl, "rival", "project", "perf")
    from_another_project(crawl)
    for name in ("stranger", "removed"):
        as_stranger(crawl, name)
    searching(crawl, "removed", NOTHING)
    for name in ("revoked link", "expired link"):
        as_stranger(crawl, name, "secret", site.people[name].link)
    as_reader(crawl, "grantee", INVITED)
    searching(crawl, "grantee", INVITED)
    on_threads = [call for call in crawl.calls_of("live link") if "thread" in call.parameters]
    admitted = [call for call in as_reader(crawl, "live link", INVITED) if call not in on_threads]
    naming_what_is_hidden(crawl, "live link", INVITED, admitted + on_threads)
    guessing_words(crawl, "live link", INVITED)

    site.owner.share(visibility="public", comments="guests")
    site.people["public"] = site.people["anonymous"]
    site.hidden, site.unshared = {"thread": [site.ids["thread"]]}, []  # begun while it was private
    site.ids["thread"] = site.owner.comment("In public", audience="readers", anchor=SCAN)["id"]
    admitted = as_reader(crawl, "public", SHOWN)
    naming_what_is_hidden(crawl, "public", SHOWN, admitted)
    searching(crawl, "public", SHOWN)
    for call in (call for call in admitted if "report" in call.parameters):
        crawl.alike("stranger", SHOWN, partial(call.with_id, "report"), "vault")
    lists = ("", "feed.atom", "api/v1/search")
    read = [call for call in admitted if call.method == "GET" and (P in call.route or call.route in lists)]
    changing_what_is_hidden(crawl, "public", [call for call in read if "/charts/" not in call.route])

    mailed = defaultdict(set)
    for message in mailoutbox:
        mailed[message.to[0].partition("@")[0]] |= markers_in(
            f"{message.subject} {message.body} {message.extra_headers}"
        )

    assert not crawl.wrong, "\n".join(crawl.wrong)
    # Equal, and not only within: a crawl that found nothing would prove nothing.
    assert crawl.found["owner"] == INVITED | MEMBERS_ONLY
    assert crawl.found["grantee"] == crawl.found["live link"] == INVITED
    assert crawl.found["public"] == SHOWN
    assert mailed.pop("grantee") == {"zqtitle", "zqinvitedthread"}
    assert not any(markers for name, markers in mailed.items() if name != "owner")
