"""From a request of live objects to one checked plan, which `plan` prints and `run` follows."""
