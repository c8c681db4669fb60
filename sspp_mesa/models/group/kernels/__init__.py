"""What makes the group model fast: its step over many groups at once, and the drivers that run it."""
