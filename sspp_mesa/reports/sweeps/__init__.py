"""`sspp sweep`, and its report."""
