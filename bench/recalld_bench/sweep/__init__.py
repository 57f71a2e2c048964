"""Every call, through every door, at several sizes."""
