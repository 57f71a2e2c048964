"""The teams on this machine, their background work, and the service that every door calls."""
