"""What is kept to save time: L1 in RAM, and L2 on the local disk."""
