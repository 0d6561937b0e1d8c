"""Small models that read texts, built from their published weights and run on ONNX Runtime."""
