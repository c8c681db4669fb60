"""Evolving an experiment, and the run that it leaves."""
