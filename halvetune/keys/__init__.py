"""What a key may hold, in a spec or from Python. It is quick to import."""
