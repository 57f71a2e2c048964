"""Shorter memories from longer ones: digests, and what an LLM proposes. No store is touched."""
