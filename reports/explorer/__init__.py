"""The explorer: a form on each dataset that writes a block, and shows what it computes.

`views` passes the address to the job in `tasks`, as a preview. The job takes its `readings` of the dataset
from the overview, and loads the `rows` of one. A `question` reads the address, with its `filters`, through
`choices`, which also collects the form's fields. `answer` has `placing` lay out what was left automatic, and
computes the block. `advice` words what goes wrong.
"""
