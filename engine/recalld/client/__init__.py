"""The SDK, over an in-process or a gRPC transport."""
