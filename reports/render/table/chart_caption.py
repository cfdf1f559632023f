"""What the caption of a box or a cdf says that it shows."""

from reports.analysis.margins import MOST_COUNTED
from reports.analysis.table import Table


def spread(table: Table) -> str:
    """Return the sentence, which is empty for any other block."""
    if not table.chart or table.chart.type not in ("box", "cdf"):
        return ""
    counts = table.shown_cells.drop_nulls("value")["n"].drop_nulls().unique().sort()
    count = " to ".join(dict.fromkeys(f"{counts[end]:,}" for end in (0, -1))) if len(counts) else "no"
    count += " or more" if counts.max() == MOST_COUNTED else ""
    # Without `compare`, only a histogram's buckets have this place.
    is_counted = not table.pairs and (
        table.layout.rows if table.chart.type == "cdf" else table.layout.summarised
    )
    noun = "counted values" if is_counted else "comparisons" if table.pairs else "values"
    if table.chart.type == "cdf":
        return f"Each curve is of {count} {noun}"
    return (
        f"Each box is of {count} {noun}: it spans p25 to p75 around the median, "
        "its whiskers reach p1 and p99, and dots are the extremes"
        + (". A percentile is the bucket that it falls in" if is_counted else "")
    )
