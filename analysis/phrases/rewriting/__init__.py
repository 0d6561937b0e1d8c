"""Putting phrase paraphrases into sentences."""
