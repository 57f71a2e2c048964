"""From memories to a prompt's text. The SDK runs this too, so it imports nothing of the index."""
