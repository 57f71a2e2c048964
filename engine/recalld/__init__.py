"""A self-hosted memory engine for AI agents."""
