"""Reads single cells and headers: numbers, units, dates, outcomes, and what a column's name says."""
