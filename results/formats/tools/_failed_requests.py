"""One rule for the tools whose figures count failed requests, which are often the quickest."""

from results.formats.tools._log_runs import Log, Run

MOST_PERCENT_FAILED = 1


def judge_requests(log: Log, run: Run, failed: float, total: float, what: str) -> None:
    """Mark the run as failed if too many requests did, or else warn of any. `what` follows `3 of 9`."""
    tally = f"{failed:.0f} of {total:.0f} {what}"
    if failed * 100 > total * MOST_PERCENT_FAILED:
        run.failed = run.failed or tally
    elif failed:
        log.warn(f"{tally}, and the figures count them", run.line)
