"""Reads what scripts print: records of `key: value` lines, bare numbers, and tables among other lines."""
