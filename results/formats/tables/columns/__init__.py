"""Turns a sheet into rows: `understand` gives each column a role, reshapes the sheet, and reads numbers."""
