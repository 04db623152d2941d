"""Scripts as the peers' users write them. Each runs as a process and prints one line of JSON."""
