"""Reasons to reject a paraphrase: `pair` looks at two texts, `context` at the other training rows."""
