"""What becomes of memories with time: tiers, compaction, forgetting, and signs of decline."""
