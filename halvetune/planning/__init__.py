"""From a spec to one checked plan, which `plan` prints and `run` follows."""
