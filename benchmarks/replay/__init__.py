"""Searches replayed over recorded fits, on a simulated clock."""
