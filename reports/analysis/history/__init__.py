"""How each run is judged by those before it. `benchsite history` and the site both go this way.

`series` takes each run's values from its rows. `judging` lines them up with the main-line runs before it, for
`judge` to give the verdicts and for `levels` to find the lasting changes. `remarks` says why there are none.
"""
