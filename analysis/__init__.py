"""Queries the store: scores, checks, selection and export."""
