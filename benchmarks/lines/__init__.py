"""A module for each line of the benchmark, or each pair of lines that share their runs."""
