"""Rasa's NLU data in YAML. An export is the input's own document, with blocks of paraphrases added."""
