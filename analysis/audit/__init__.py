"""What is wrong with a corpus's training data, and what its unlabelled texts ask for that no label covers."""
