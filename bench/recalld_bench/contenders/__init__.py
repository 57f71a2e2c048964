"""One adapter for each system under test. Importing one needs that system's client."""
