"""Paraphrases found among a corpus's unlabelled texts. It sees only the training rows passed in."""

# Raise it with any change to what is found, so that stored findings are worked out again.
VERSION = 3
