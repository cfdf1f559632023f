"""Turns a file's bytes into rows, without Django.

`reader.read` decodes a `Source`, hands it to `tools` or `tables`, applies the options, and returns `Rows`.
`folders` does that for many files, and `combine` makes one dataset of them.
"""
