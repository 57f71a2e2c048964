"""Open-loop load on a server: latency at a rate, capacity, and their reports."""
