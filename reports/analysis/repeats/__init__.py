"""Deciding which rows are repeats, and so may be averaged.

`repeats` settles it once for a block, before any stage pools rows. It asks `file_groups` about rows of
several files, which goes by `file_names`, and `second_rows` about rows of one.
"""
