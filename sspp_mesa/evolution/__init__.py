"""The search: first generation, selection, variation and the one loop. It knows no model."""
