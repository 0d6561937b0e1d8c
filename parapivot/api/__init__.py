"""The Python API. It only checks its arguments and calls workflows, and `parapivot` gives its public names."""
