"""Schedules and promotion. Results in, jobs out; no file, clock, process or estimator."""
