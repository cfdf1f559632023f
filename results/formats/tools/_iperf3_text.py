"""iperf3's text, and the run that one direction of a test becomes."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

from results.formats.rows import Metric
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import VALUE, rate
from results.formats.tools._runs import Run
from results.formats.tools._samples import in_columns

BANDWIDTH, SENT = rate("bandwidth", "Mbit/s"), rate("sent_bandwidth", "Mbit/s")
JITTER, LOSS = Metric("jitter", "ms", "lower"), Metric("loss", "%", "lower")
RETRANSMITS = Metric("retransmits")  # they rise with the speed, and vary widely

_TIME = r"(\d{1,9}\.\d\d)"
HEADER = re.compile(r".{0,80}?\[ ID\](?:\[Role\])? Interval Transfer ")
CONNECTED = re.compile(r".{0,80}?\[ ?\d+\] local \S+ port \d+ connected to ")
ROW = re.compile(
    rf".{{0,80}}?\[ ?(?P<stream>\d+|SUM)\](?:\[(?P<role>[TR]X-[CS])\])? {_TIME}-{_TIME} sec \S+ [KMGT]?Bytes "
    rf"{VALUE} ([KMGT]?)(bits|Bytes)/sec(?P<rest>.*)"
)
DATAGRAMS = re.compile(rf" {VALUE} ms (-?\d{{1,18}})/ ?(\d{{1,18}}) \(")
RETRANSMITTED = re.compile(r" (\d{1,18})(?: |$)")
START = re.compile(r"Connecting to host ([^ ,]{1,300})|Accepted connection from |Server listening on ")
ERROR = re.compile(r"iperf3: ((?:error|interrupt) - .{1,200}|the client has .{1,80})")
SIGNATURES = {
    "Connecting to host ": re.compile(r"Connecting to host \S+, port \d+$"),
    " connected to ": CONNECTED,
    " receiver": re.compile(ROW.pattern + " receiver$"),
}

Values = dict[Metric, float | None]


@dataclass
class Flow:
    line: int
    direction: str  # forward is from the client
    streams: str | None
    is_udp: bool = False
    is_server: bool = False
    intervals: list[tuple[int, float, float, Values]] = field(default_factory=list)  # line, start, end
    values: Values = field(default_factory=dict)


def add_flow(log: Log, flow: Flow, failed: str | None) -> Run:
    run, values = log.begin(flow.line), flow.values
    run.dims = {"protocol": "udp" if flow.is_udp else "tcp", "direction": flow.direction}
    run.dims |= {"streams": flow.streams} if flow.streams else {}
    usual = max((end - start for _, start, end, _ in flow.intervals), default=0)
    # A sliver at the end says nothing of the rate.
    run.samples = in_columns(
        [(line, round(end, 2), each) for line, start, end, each in flow.intervals if end - start > usual / 4]
    )
    if flow.is_server:  # it prints zeros for what only the client knows
        unknown = (SENT, RETRANSMITS) if flow.direction == "forward" else (BANDWIDTH, JITTER, LOSS)
        values = {metric: value for metric, value in values.items() if value or metric not in unknown}
    if values:
        run.summary(flow.line).values = dict(sorted(values.items(), key=lambda pair: pair[0] != BANDWIDTH))
    run.complete = BANDWIDTH in values or flow.is_server or flow.is_udp
    run.failed = failed or ("nothing was received" if values.get(BANDWIDTH) == 0 else None)
    return run


@dataclass
class _Test:
    line: int
    is_server: bool = False
    host: str | None = None
    is_reverse: bool = False
    is_udp: bool = False
    connections: int = 0
    failed: str | None = None
    rows: list[tuple[int, re.Match[str], bool]] = field(default_factory=list)  # true in the summary
    sides: set[Hashable] = field(default_factory=set)  # that the summary has had so far


def parse_text(log: Log) -> None:
    tests, previous = [_Test(1)], ""
    in_summary = is_quoted = False
    for line, text in log.lines():
        test = tests[-1]
        is_quoted = text == "Server output:" or (is_quoted and "Connecting to host" not in text)
        if is_quoted:
            continue
        start, match = START.search(text), ROW.match(text)
        side = match and (match["stream"], match["role"], text.endswith("receiver"))
        if start or side in test.sides or (test.sides and (CONNECTED.match(text) or HEADER.match(text))):
            tests.append(test := _Test(line, bool(start and not start[1]), start[1] if start else None))
            in_summary = False
        if CONNECTED.match(text):
            test.connections += 1
        elif HEADER.match(text):
            in_summary = "- - -" in previous or "Summary Results" in previous
            test.is_udp |= "Datagrams" in text
            sends = "Retr" in text or ("Datagrams" in text and "Lost" not in text)
            test.is_reverse |= test.is_server and sends and not in_summary
        elif match:
            in_summary |= text.endswith(("sender", "receiver"))
            is_whole = not log.is_unfinished(line) or text.endswith(("sender", "receiver"))
            if is_whole and "omitted" not in text:
                test.rows.append((line, match, in_summary))
                test.sides |= {side} if in_summary else set()
        elif match := ERROR.search(text):
            test.failed = match[1]
        test.is_reverse |= "Reverse mode" in text
        previous = text
    for test in tests:
        _add_test(log, test)


def _add_test(log: Log, test: _Test) -> None:
    roles = dict.fromkeys(row["role"] for _, row, _ in test.rows)
    if not roles and test.failed:
        log.begin(test.line).failed = test.failed
    for role in roles:
        rows = [each for each in test.rows if each[1]["role"] == role]
        names = {row["stream"] for _, row, _ in rows}
        streams = test.connections // (2 if role else 1) or len(names - {"SUM"})
        is_reverse = role in ("RX-C", "TX-S") if role else test.is_reverse
        flow = Flow(test.line, "reverse" if is_reverse else "forward", str(streams) if streams else None)
        flow.is_udp = test.is_udp or any(DATAGRAMS.match(row["rest"]) for _, row, _ in rows)
        flow.is_server = test.is_server
        for line, row, in_summary in rows:
            if row["stream"] != "SUM" and (streams > 1 or "SUM" in names):
                continue
            is_sent = (
                in_summary
                and not row["rest"].endswith("receiver")
                and not (test.is_server and not row["rest"].endswith("sender"))
            )
            values = _values(log, row, line, SENT if is_sent else BANDWIDTH, flow.is_udp)
            if in_summary:
                flow.values |= values
            else:
                flow.intervals.append((line, float(row[3]), float(row[4]), values))
        add_flow(log, flow, test.failed).settings = {"host": test.host} if test.host else {}


def _values(log: Log, row: re.Match[str], line: int, bandwidth: Metric, is_udp: bool) -> Values:
    power = " KMGT".index(row[6] or " ")
    values = {
        bandwidth: log.number(row[5], line, (1000**power if row[7] == "bits" else 8 * 1024**power) / 1e6)
    }
    if (udp := DATAGRAMS.match(row["rest"])) and not row["rest"].endswith("sender"):  # whose are zeros
        values |= {
            JITTER: log.number(udp[1], line),
            LOSS: 100 * int(udp[2]) / int(udp[3]) if int(udp[3]) else None,
        }
    elif not is_udp and (retransmitted := RETRANSMITTED.match(row["rest"])):
        values[RETRANSMITS] = int(retransmitted[1])
    return values
