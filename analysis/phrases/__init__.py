"""Phrase paraphrases from parallel text: part 1 of Callison-Burch's talk."""
