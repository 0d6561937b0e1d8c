"""Widening a phrase table with paraphrases, and measuring what that does for translation."""
