"""Writes the report that a dataset has before anyone writes one.

`folder` sorts the files into `file_sets` by shape, less the `derived` ones. Each set is an `experiment`. It
has ranked `metrics`, and dimensions from names, through `alignment`, `parts` and `patterns`. A `design` says
what to compare, `blocks` lays that out, and `writing` puts the `answer` before it. Every guess ends as a key
in the text, and none is stored. A history skips all this, and shows its `recent_runs`.
"""

from reports.analysis.overview.folder import guessed_paths as guessed_paths
from reports.analysis.overview.writing import Overview as Overview
from reports.analysis.overview.writing import overview_source as overview_source
