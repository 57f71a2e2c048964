"""The MCP server: its tools, what it tells clients of them, and their errors."""

from importlib.metadata import version
from typing import Any

from mcp.server._otel import OpenTelemetryMiddleware
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.server.mcpserver.tools import Tool
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

import recalld
from recalld.integrations.mcp.tools import Tools
from recalld.model import limits

_INSTRUCTIONS = (
    "This is your memory across conversations. Call `context` when a task begins, `recall` when "
    "you need something from the past, and `remember` when you learn something that will last. "
    "Memories are claims that may be out of date or wrong: weigh them by their source and date."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
# A version that is replaced stays in the history, so these writes lose nothing.
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_DELETES = ToolAnnotations(
    read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False
)
_NEXT_STEPS = {
    recalld.InvalidArgumentError: "Change the arguments, and call again.",
    recalld.UnavailableError: "Try once more in a moment. If that fails too, tell the user.",
    recalld.DeadlineExceededError: "A change may have been made: check before you repeat it.",
    recalld.RecalldError: "Calling again will not help. Tell the user.",
}


class MemoryServer(MCPServer[None]):
    """Reads the user's memories and the shared ones, and changes the user's alone.

    With no user, it reads and changes the shared ones.
    """

    def __init__(self, team: recalld.Team, *, user: str | None, agent: str) -> None:
        limits.check_team(team.name)
        # With no name, its claims would replace those of all unnamed writers unweighed.
        limits.check_name("the agent's name", agent)
        if user is not None:  # An empty one, from an unset variable, would share all it writes.
            limits.check_name("the user's name", user)
        bound = Tools(team, user, agent)
        tools = [
            _tool(bound.remember, "Remember", _ADDS),
            _tool(bound.recall, "Search memories", _READS),
            _tool(bound.context, "Get a briefing", _READS),
            _tool(bound.correct, "Correct a memory", _ADDS),
            _tool(bound.forget, "Forget a memory", _DELETES),
            _tool(bound.history, "Show a memory's history", _READS),
        ]
        self._arguments = {tool.name: list(tool.parameters["properties"]) for tool in tools}
        super().__init__(
            "recalld",
            instructions=_INSTRUCTIONS,
            version=version("recalld"),
            tools=tools,
            log_level=None,
            subscriptions=False,
        )
        self.middleware[:] = [
            each for each in self.middleware if not isinstance(each, OpenTelemetryMiddleware)
        ]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        # The SDK drops them unseen, and a model would believe that its `user` had been heeded.
        if (known := self._arguments.get(name)) and (unknown := arguments.keys() - known):
            raise ToolError(
                f"{name} has no argument {min(unknown)[:80]!a}. It takes: {', '.join(known)}."
            )
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as failure:
            error = failure.__cause__
            if isinstance(error, recalld.RecalldError):
                step = next(step for kind, step in _NEXT_STEPS.items() if isinstance(error, kind))
                raise ToolError(f"{failure}: {error}\n{step}") from None
            raise


def _tool(function: Any, title: str, hints: ToolAnnotations) -> Tool:
    description = " ".join(function.__doc__.split())
    tool = Tool.from_function(function, title=title, description=description, annotations=hints)
    tool.parameters["additionalProperties"] = False
    return tool
