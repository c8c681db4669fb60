"""Fitting perceptrons to data, in float64 and with slopes, which evolution does not need."""
