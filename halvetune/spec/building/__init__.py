"""A spec's forms to live objects."""
