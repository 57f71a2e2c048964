"""Doors for agent frameworks, each over the SDK."""
