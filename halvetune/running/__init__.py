"""The loop that joins the engine, the workers and the journal, and all that reads a clock."""
