"""Serving the explorer."""
