"""What recording costs, against no tracing and against the runtime's own tracers."""
