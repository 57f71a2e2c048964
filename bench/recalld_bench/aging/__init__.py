"""`recalld bench aging`: how a memory holds up over months of use."""
