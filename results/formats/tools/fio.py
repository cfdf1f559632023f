"""fio from 2.x on: its text, and `--output-format=json` and `json+`."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise

from results.formats.json_text import storable_json
from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._fio_jobs import Report, add_report, is_interim
from results.formats.tools._fio_options import Options
from results.formats.tools._fio_text import SIGNATURES, text_reports
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import has_line, searched_text

# Other keys come first where a script has sorted them.
REPORT_START = re.compile(
    r'\{\s*"fio version"\s*:|^\{\s*"(?:jobs|client_stats|disk_util|time|timestamp|timestamp_ms)"\s*:',
    re.MULTILINE,
)
JOB_LIST = re.compile(r'"(?:jobs|client_stats)"\s*:\s*\[')


def _detect(source: Source) -> bool:
    text = searched_text(source)
    is_json = '"fio version"' in text and REPORT_START.search(text) and JOB_LIST.search(text)
    return bool(is_json) or has_line(source, SIGNATURES)


def _read(source: Source, options: ReadOptions) -> Rows:
    log = Log("fio", source)
    reports = list(_reports(log, source.text)) if '"fio version"' in source.text else text_reports(log)
    for report, following in pairwise([*reports, None]):
        if report and following and is_interim(report, following):
            log.warn("an interim report is left out: the last one covers the whole run", report.line)
        elif report:
            add_report(log, report)
    return log.build()


def _reports(log: Log, text: str) -> Iterator[Report]:
    """Yield each JSON document. fio prints warnings before them, and may print other formats after."""
    starts = [match.start() for match in REPORT_START.finditer(text)]
    line, counted = 1, 0
    for start, end in pairwise([*starts, len(text)]):
        line, counted = line + text.count("\n", counted, start), start
        part = text[start:end]
        try:
            document, _ = json.JSONDecoder(object_pairs_hook=Options).raw_decode(storable_json(part))
        except (ValueError, RecursionError) as error:
            at = line + getattr(error, "lineno", 1) - 1
            if len(starts) == 1:
                raise InputError(Problem("fio's JSON is cut short or malformed here", at)) from None
            log.warn("a report whose JSON is cut short or malformed is left out", at)
            continue
        listed = document.get("jobs") or document.get("client_stats")
        jobs = [job for job in listed if isinstance(job, dict)] if isinstance(listed, list) else []
        lines = [number for number, each in enumerate(part.split("\n"), line) if '"jobname"' in each]
        if len(lines) != len(jobs):  # not laid out as fio prints it
            lines = [line] * len(jobs)
        yield Report(document, list(zip(lines, jobs, strict=True)), line)


FORMAT = Format("fio", _detect, _read)
