"""Threads, and the cells that they are anchored to."""
