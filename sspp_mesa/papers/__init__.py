"""Reproductions. Each has a plan of runs, claims, the statistics behind them, and figures."""
