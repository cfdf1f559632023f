"""iperf3's text, `--json` and `--json-stream`, from the client or the server."""

from collections.abc import Iterator
from typing import Any

from results.formats.rows import Metric
from results.formats.source import Source
from results.formats.tools._iperf3_text import (
    BANDWIDTH,
    JITTER,
    LOSS,
    RETRANSMITS,
    SENT,
    SIGNATURES,
    Flow,
    add_flow,
    parse_text,
)
from results.formats.tools._json_documents import mapping, number_at, objects, texts
from results.formats.tools._log_runs import Log
from results.formats.tools._requests import json_objects, text_or_json

KEYS = {"jitter_ms": JITTER, "lost_percent": LOSS, "retransmits": RETRANSMITS}
SETTINGS = ("host", "blksize", "duration", "target_bitrate")


def _is_json(source: Source) -> bool:
    return '"iperf 3' in source.head and '"connected"' in source.head


def _tests(source: Source) -> Iterator[dict[str, Any]]:
    """Yield each test's document. `--json-stream` prints one a piece at a time."""
    pieces: dict[str, Any] = {}
    for document in map(mapping, json_objects(source)):
        event = document.get("event")
        if event == "start" and pieces:
            yield pieces
            pieces = {}
        if event == "interval":
            pieces.setdefault("intervals", []).append(document.get("data"))
        elif event in ("start", "end", "error"):
            pieces[event] = document.get("data")
        elif event is None:
            yield document
    if pieces:
        yield pieces


def _parse_json(log: Log, source: Source) -> None:
    for test in _tests(source):
        start, end = mapping(test.get("start")), mapping(test.get("end"))
        given, about = (
            texts(mapping(start.get("test_start")) | mapping(start.get("connecting_to"))),
            texts(start | end),
        )
        for suffix in ("", "_bidir_reverse") if "sum_sent_bidir_reverse" in end else ("",):
            flow = Flow(
                1, "reverse" if suffix or given.get("reverse") == "1" else "forward", given.get("num_streams")
            )
            flow.is_udp, flow.is_server = given.get("protocol") == "UDP", "accepted_connection" in start
            for interval in objects(test.get("intervals", []), "`intervals`"):
                each = mapping(interval.get(f"sum{suffix}"))
                times = [number_at(each, key, "an interval") or 0 for key in ("start", "end")]
                if not each.get("omitted"):
                    flow.intervals.append((1, times[0], times[1], _values(each, BANDWIDTH)))
            # Before 3.11, UDP has one sum, with the sender's rate.
            sent = mapping(end.get(f"sum_sent{suffix}", end.get("sum")))
            flow.values = _values(sent, SENT) | _values(mapping(end.get(f"sum_received{suffix}")), BANDWIDTH)
            run = add_flow(log, flow, texts(test).get("error"))
            if "protocol" not in given:
                run.dims = {}
            run.settings = {name: text for name in SETTINGS if (text := given.get(name))}
            kernel = " ".join((about.get("system_info") or "").split()[:3:2])  # without the host's name
            facts = {
                "version": about.get("version"),
                "kernel": kernel,
                "congestion": about.get("sender_tcp_congestion"),
            }
            run.facts = {name: text for name, text in facts.items() if text}


def _values(figures: dict[str, Any], bandwidth: Metric) -> dict[Metric, float | None]:
    values = {metric: number_at(figures, key, "a sum") for key, metric in KEYS.items() if key in figures}
    bits = number_at(figures, "bits_per_second", "a sum")
    return values if bits is None else {bandwidth: bits / 1e6, **values}


FORMAT = text_or_json("iperf3", SIGNATURES, parse_text, _is_json, _parse_json)
