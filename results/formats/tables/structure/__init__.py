"""Turns records into sheets: `layout` finds headers, titles and totals, and `blocks` gathers the rows."""
