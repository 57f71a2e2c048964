"""The `recalld` command."""
