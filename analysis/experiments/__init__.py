"""Controlled classification experiments, and the classifier that `train` keeps."""
