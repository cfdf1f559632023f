"""Names k6's metrics, and says which of them are judged."""

import re
from dataclasses import dataclass, field

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import percentile, rate
from results.formats.tools._requests import ERROR_RATE, RECEIVED, REQUESTS, RPS, SENT, judged, prefixed
from results.formats.values.name_directions import guess_better

CHECKS = Metric("checks_passed", "%", "higher")
# With the factor from k6's unit. Their other figures are left out.
OWN: dict[str, dict[str, tuple[Metric, float]]] = {
    "http_reqs": {"rate": (RPS, 1), "count": (REQUESTS, 1)},
    "http_req_failed": {"share": (ERROR_RATE, 100)},
    "iterations": {"rate": (rate("iterations_sec"), 1), "count": (Metric("iterations"), 1)},
    "checks": {"share": (CHECKS, 100)},
    "checks_succeeded": {"share": (CHECKS, 100)},
    "data_received": {"rate": (RECEIVED, 1 / 1024)},
    "data_sent": {"rate": (SENT, 1 / 1024)},
    "vus_max": {"max": (Metric("vus_max"), 1)},
    **{name: {} for name in ("vus", "checks_total", "checks_failed")},
    # The parts of a request take microseconds, and move by chance.
    **{
        f"http_req_{phase}": {"avg": (Metric(f"{phase}_avg", "ms"), 1)}
        for phase in ("blocked", "connecting", "tls_handshaking", "sending", "waiting", "receiving")
    },
}
TIMES = re.compile(
    r"(?:http_req|iteration|group|grpc_req|browser_http_req|ws_session)_duration|ws_connecting|ws_ping"
)
LEADING = ("http_reqs", "http_req_duration", "http_req_failed")


@dataclass
class Figures:
    line: int
    values: dict[str, float | None] = field(default_factory=dict)  # by k6's names; a rate's is `share`
    is_time: bool = False


def add_summary(log: Log, summary: dict[str, Figures]) -> None:
    """Add a row for the test, and one for each set of tags, whose metrics have names of their own."""
    rows: dict[str, dict[Metric, float | None]] = {"": {}}
    for key in sorted(summary, key=lambda key: (*LEADING, key).index(key)):
        name, _, tags = key.removesuffix("}").partition("{")
        if tags != "expected_response:true":  # k6 adds this one; without errors it is the whole again
            rows.setdefault(tags, {}).update(_named(name, summary[key]))
    line = min((figures.line for figures in summary.values()), default=1)
    run = log.begin(line)
    run.summary(line).values = whole = judged(log, run, rows.pop(""), None)
    run.complete = "iterations" in summary or REQUESTS in whole
    if (passed := whole.get(CHECKS)) is not None and passed < 50:
        run.failed = run.failed or f"{100 - passed:.0f}% of the checks failed"
    for tags, values in rows.items():
        # A threshold on tags that never occurred gives zeros.
        if any(values.values()) or ERROR_RATE in values:
            run.summary(line, test=tags).values = prefixed("tagged_", values)


def _named(name: str, figures: Figures) -> dict[Metric, float | None]:
    values = figures.values
    if name in OWN:
        return {
            metric: (value := values.get(key)) and value * factor
            for key, (metric, factor) in OWN[name].items()
        }
    is_time = figures.is_time or bool(TIMES.fullmatch(name))
    unit = "ms" if is_time else None
    better = "lower" if is_time else guess_better(name, None)
    if "share" in values:
        return {Metric(name, "%", better): values["share"] and 100 * values["share"]}
    if "rate" in values:  # a counter, which grows with the run
        return {
            Metric(name, None, "lower" if better == "lower" and not is_time else "none"): values.get("count")
        }
    if "value" in values:  # a gauge
        return {Metric(name, unit): values["value"]}
    name = "latency" if name == "http_req_duration" else name
    named = {
        ("p50" if key == "med" else percentile(key[2:-1]) if key[:2] == "p(" else key): v
        for key, v in values.items()
    }
    order = sorted(named.keys() - {"count"}, key=lambda key: (key != "avg", key[:1] != "p", key))
    return {Metric(f"{name}_{key}", unit, better): named[key] for key in order}
