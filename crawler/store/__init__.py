"""The schema and all of the crawler's SQL, each query a plain function of a connection."""
