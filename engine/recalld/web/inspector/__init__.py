"""Pages for an operator. They know of the store only what calls with their key answer."""
