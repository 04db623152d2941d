"""Runs one job. Caches are bounded, and a miss recomputes the same result."""
