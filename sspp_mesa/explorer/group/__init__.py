"""What the Groups page shows of the group model."""
