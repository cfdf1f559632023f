"""The steps from a block's rows to its cells, about one module for each key. `pipeline` orders them.

On rows: `select`, `reduce`, `join` and `derive`. Then `axes` numbers each dimension's values, and `fold`
makes a cell of each set of repeats. On cells: `compare` or `shares`, `summary`, `ranking`, `pareto` and
`drill`.
"""
