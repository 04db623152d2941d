"""`predict`: a run's winner on new rows."""
