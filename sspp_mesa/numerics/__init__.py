"""Compiled float32 arithmetic that gives the same bits in a SIMD lane as it does alone."""

# Raise this with any change that alters a simulated bit: stored runs record it.
NUMERICS_VERSION = 1
