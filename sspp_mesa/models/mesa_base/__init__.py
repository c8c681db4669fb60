"""What the Mesa models and their agents share."""
