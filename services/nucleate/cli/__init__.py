"""The `nucleate` command, and the only place that wires the services together."""
