"""Halving that grows rows first and folds last."""
