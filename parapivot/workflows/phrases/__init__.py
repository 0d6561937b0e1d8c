"""Mining phrase paraphrases, using them, and measuring them."""
