"""Which goal explains an animal's movement."""
