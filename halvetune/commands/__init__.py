"""The commands that are more than a view of a plan or a run."""
