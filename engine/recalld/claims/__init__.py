"""The rules that turn a request into a change, and what a memory's records mean together."""
