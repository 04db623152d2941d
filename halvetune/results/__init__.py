"""The run folder: the journal, and every table derived from it."""
