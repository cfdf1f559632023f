"""What differed between runs, beside their numbers.

`gathering` finds the facts of each value of a dimension, and `passing` those that any two runs differ in.
`block` makes a table of the rest. `processors` finds ratios whose sides ran on different ones.
"""
