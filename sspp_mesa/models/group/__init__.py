"""Smart particles that share an arena and sense each other. It builds on the wall model's particle."""
