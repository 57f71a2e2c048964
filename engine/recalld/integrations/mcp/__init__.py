"""One user's memories in one team, as tools of the Model Context Protocol."""

from recalld.model.extras import needing

with needing("mcp"):
    from recalld.integrations.mcp.server import MemoryServer

__all__ = ["MemoryServer"]
