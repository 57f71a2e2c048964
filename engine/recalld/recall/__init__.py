"""From a recall request to its hits."""
