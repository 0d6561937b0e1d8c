"""Reads the store, and writes only what it works out. It calls no engine."""
