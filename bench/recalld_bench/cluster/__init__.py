"""A cluster of real processes: faults under a checked history, and its speed."""
