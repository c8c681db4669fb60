"""The genetic algorithm of both papers."""
