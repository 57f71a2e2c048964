"""Benchmarks: workloads, peers and reports."""
