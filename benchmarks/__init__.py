"""Measures the site beside its yardsticks: see docs/performance.md."""
