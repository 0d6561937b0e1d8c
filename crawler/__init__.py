"""Fills the store from engines: it plans routes, estimates their cost and makes the hops."""
