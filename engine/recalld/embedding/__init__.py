"""Text to vectors, by a local ONNX model or an OpenAI-compatible endpoint."""

from recalld.embedding.embedder import DEFAULT_MODEL, Embedder, open_embedder

__all__ = ["DEFAULT_MODEL", "Embedder", "open_embedder"]
