"""Arenas, angles and the closest wall, for agents and for real animals alike."""
