"""Deciding what each engine translates next, and when."""
