"""All of analysis's SQL."""
