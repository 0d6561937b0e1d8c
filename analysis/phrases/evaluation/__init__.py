"""Measuring phrase paraphrases against people's judgments."""
