"""Bytes to rows. Pure: no Django, no database. `reader.read` is the way in."""
