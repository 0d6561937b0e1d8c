"""Comparing pivots, engines and sources, and advising which to buy."""
