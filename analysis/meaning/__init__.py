"""Sentence embeddings on ONNX Runtime, cached in the store."""
