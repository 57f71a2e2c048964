"""The rules that turn a request to write into a change."""
