"""Lecheval & Mann 2023: wall avoidance emerges from exploring."""
