"""Rules that reject a paraphrase by comparing it with its source. `pair` runs them all."""
