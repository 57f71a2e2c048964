"""The HTTP door to the service: calls as JSON, metrics, and the inspector."""
