"""Reading texts: their words, the dates that a query names, and which repeat others."""
