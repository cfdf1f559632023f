"""Writes the report that a dataset has before anyone writes one.

`file_sets` sorts the files by shape, and `derived` finds those that were made from others. For each set,
`experiment` takes dimensions from the names, which `alignment` lines up and `parts` names, and ranks the
`metrics`. A `design` says what to compare, `blocks` lays that out, and `writing` puts the `answer` before it.
Every guess ends as a key in the text, and none is stored.
"""

from reports.analysis.overview.writing import guessed_paths as guessed_paths
from reports.analysis.overview.writing import overview_source as overview_source
