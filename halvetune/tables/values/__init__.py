"""From cells to values, by the same rules for every format."""
