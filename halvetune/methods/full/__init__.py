"""Every candidate on every fold: halving with a single rung."""
