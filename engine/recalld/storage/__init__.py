"""RocksDB, which holds the truth. Everything else is derived from it."""
