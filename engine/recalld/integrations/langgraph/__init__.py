"""A LangGraph store that keeps its items in a team."""

from recalld.model.extras import needing

with needing("langgraph"):
    from recalld.integrations.langgraph.store import RecalldStore

__all__ = ["RecalldStore"]
