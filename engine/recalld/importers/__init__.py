"""Reading the files that people have into memories, over the SDK's bulk load."""
