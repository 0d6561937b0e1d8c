"""Formats with an utterance to a line, or to a block of lines."""
