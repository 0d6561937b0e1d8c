"""Paraphrases for translation coverage: part 2 of Callison-Burch's talk."""
