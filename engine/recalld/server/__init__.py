"""The gRPC door to the service."""
