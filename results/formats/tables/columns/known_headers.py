"""Tables of well-known scripts, whose names would be guessed wrongly."""

from results.formats.rows import Better, Metric
from results.formats.sheet import Sheet


def _metrics(names: str, unit: str | None, better: Better) -> dict[str, Metric]:
    return {name: Metric(name, unit, better, undirected=better == "none") for name in names.split()}


# By the names that tell the header.
_HEADERS = {
    # The insert benchmark: `rps` is the disk's reads, and the percentiles are of the insert or query rate.
    "ips qps rps cpupq maxop": _metrics("p50 p90 p99", None, "higher")
    | _metrics("rpq rkbpq wpi wkbpi cspq cpupq dbgb dbgb1 dbgb2 maxop", None, "lower")
    | _metrics("rps rmbps rkbps wps wmbps wkbps csps cpups", None, "none"),
    # Snakemake's `benchmark`
    "s max_rss": _metrics("s cpu_time", "s", "lower")
    | _metrics("max_rss max_vms max_uss max_pss", "MiB", "lower")
    | _metrics("io_in io_out", "MiB", "none")
    | _metrics("mean_load", "%", "none"),
}


def known_metrics(sheet: Sheet) -> dict[str, Metric]:
    """Return what is known of the sheet's metrics, by name."""
    names = {column.name for column in sheet.columns}
    return next((metrics for header, metrics in _HEADERS.items() if names.issuperset(header.split())), {})
