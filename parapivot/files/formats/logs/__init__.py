"""Logs as people have them, reduced to the messages that users typed."""
