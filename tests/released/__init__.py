"""A small store and a model file from each released format, named by the commit that wrote them."""
