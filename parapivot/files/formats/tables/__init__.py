"""Formats with named columns, and the rules that all of them and JSON share."""
