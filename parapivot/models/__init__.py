"""Fetching, converting and loading local models."""
