"""Reading datasets from the store, and storing what analysis works out."""
