"""`run`, `upload`, `publish`, `check` and `export`, on the standard library of Python 3.8 alone.

`commands` parses the arguments and runs the module of that name. Each talks to the site through `server`,
which retries, and prints through `console`. `parts` sends a large folder, and `gate` judges the JSON of
tables for `check`. For `upload`, `checkout` names the run, `verdicts` waits until the site has judged it, and
`run_text` puts that in words. `run` takes its `variants` in turn, starts each through `children`, and keeps
the output in a `run_folder` with the facts of the `machine`.
"""
