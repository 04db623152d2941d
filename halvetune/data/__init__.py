"""The user's table: reading it, preparing it, and cutting it into folds and subsets."""
