"""A team's index: immutable segments of codes and terms, derived from the ledger."""
