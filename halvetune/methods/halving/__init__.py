"""The schedule and defaults of scikit-learn's `Halving*SearchCV`."""
