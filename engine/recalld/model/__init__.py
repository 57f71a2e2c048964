"""Records, rules and errors. Nothing here does I/O."""
