"""Threads, what they are anchored to, and telling people about them."""
