"""A judged run, on a terminal and in Markdown."""

from markdown_it import MarkdownIt

from benchsite.client.run_text import describe, markdown


def result(test, verdict, change):
    numbers = {"value": 1520.0, "expected": 1010.0, "low": 930.0, "high": None if change is None else 1100.0}
    return {"dims": {"test": test}, "metric": "time", "change": change, "verdict": verdict, **numbers}


def run(*results, whole="same", **more):
    named = {"commit": "9c04aa8", "branch": "pr-12", "date": None, "testbed": None}
    return {**named, "whole_run": {"verdict": whole, "change": 1.2}, "results": results, **more}


def test_the_worst_comes_first_whichever_way_its_metric_runs():
    moved = [result("a", "better", 0.5), result("b", "worse", 1.5), result("c", "worse", 0.5)]
    assert describe(run(*moved, result("d", "worse", None), result("e", "same", 1), whole="worse")) == (
        "9c04aa8 (pr-12): the whole run is worse; apart from that, 3 worse, 1 better, 1 same\n"
        "  worse: the whole run: +20.0%\n"
        "  worse: test=d, time: 1,520, expected 1,010\n"
        "  worse: test=c, time: -50.0%: 1,520, expected 1,010 (930 to 1,100)\n"
        "  worse: test=b, time: +50.0%: 1,520, expected 1,010 (930 to 1,100)\n"
        "  better: test=a, time: -50.0%: 1,520, expected 1,010 (930 to 1,100)"
    )


def test_users_text_stays_text_and_the_summary_fits_a_comment():
    odd = "` | <img src=x> [a](b) @all \\|\n::error::\x1b[2J" + "語" * 500
    many = run(*[result(odd, "worse", 2)] * 500, branch=odd, url="https://site/run")
    text = markdown("failed", [many] * 30, [odd] * 30)
    assert len(text.encode()) < 65_536
    assert "more runs" in text
    html = MarkdownIt().enable("table").render(text)
    assert "<img" not in html
    assert html.count("<a ") == html.count('<a href="https://site/run">') > 0
    assert html.count("<td>") == html.count("<td><code>") * 3 // 2 > 0
    lines = describe(many).split("\n")
    assert (len(lines), lines[-1]) == (52, "  worse: 450 more")
    assert "\x1b" not in describe(many)
