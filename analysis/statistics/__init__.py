"""Intervals and correlations that hold for small samples."""
