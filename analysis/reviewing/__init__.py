"""What a person reviews, in which order, and which of their decisions can stand."""
