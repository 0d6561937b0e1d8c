"""What can be held against a paraphrase: the rules, the signals and the judge."""
