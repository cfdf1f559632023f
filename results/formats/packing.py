"""Frames as Parquet, for the database."""

import io

import polars as pl

MANY_ROWS = 100_000


def as_parquet(frame: pl.DataFrame, rows_in_group: int | None = None) -> bytes:
    """Write Parquet. Many rows are mostly measurements, which lz4 packs as well as zstd, and far sooner."""
    buffer, is_long = io.BytesIO(), frame.height > MANY_ROWS
    frame.write_parquet(
        buffer,
        compression="lz4" if is_long else "zstd",
        compression_level=None if is_long else 1,
        statistics=False,
        row_group_size=rows_in_group,
    )
    return buffer.getvalue()
