"""What makes the wall model fast: its step over many agents at once, and the drivers that run it."""
