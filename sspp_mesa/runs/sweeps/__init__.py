"""Which runs a sweep stands for."""
