"""A table to HTML, JSON and chart descriptions. Pure: no Django, no database."""
