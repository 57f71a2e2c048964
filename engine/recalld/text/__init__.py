"""Reading texts: their words, and the dates that a query names."""
