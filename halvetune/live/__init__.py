"""The arguments of `SearchCV` to a request, and its outcome back. The twin of `spec`."""
