"""`recalld bench soak`: faults, done to servers and folders of its own."""
