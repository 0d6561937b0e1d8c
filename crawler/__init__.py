"""Fills the store: reads files, plans routes and translates hops."""
