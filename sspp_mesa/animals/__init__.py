"""Real animals, measured and compared with evolved agents."""
