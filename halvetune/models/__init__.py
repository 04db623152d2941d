"""All that is known of each library's models. No other package names such a library."""
