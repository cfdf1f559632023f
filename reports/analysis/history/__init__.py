"""Runs, and how each is judged by those before it.

`runs` says which rows are a run, and in what order runs come. `series` takes each run's values from its
rows. `judging` lines them up with the main-line runs before it, for `judge` to give the verdicts and for
`levels` to find the lasting changes. `benchsite history` and the site both go this way.
"""
