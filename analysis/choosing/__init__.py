"""Choosing among the paraphrases that pass. It sees only the training rows passed in, so each fold can choose anew."""

DEFAULT_PER_UTTERANCE = 4
