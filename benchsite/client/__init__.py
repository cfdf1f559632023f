"""`upload`, `publish`, `check` and `export`, on the standard library of Python 3.8 alone."""
