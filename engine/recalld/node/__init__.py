"""The teams of an open store, their single writers and their background work."""
