"""Two ways for people to decide about paraphrases: a page, and a sheet."""
