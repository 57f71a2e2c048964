"""What the tools answer: the few fields that a model can use, as data and as text."""

import json
from typing import Self

import regex
from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel, Field

import recalld
from recalld.client.records import Action, Kind, Source, Status
from recalld.packs.wording import UNSAFE_IN_TEXT

EXCERPT = 2000  # Characters. One memory can hold more than a model's whole context.


class Memory(BaseModel):
    id: str
    text: str
    characters_cut: int = Field(0, description="Left off the text's end. `history` gives more.")
    key: str = ""
    kind: Kind
    source: Source
    agent: str = Field("", description="Who wrote it.")
    date: str = Field(description="When it was observed, in UTC.")
    version: int
    status: Status = "current"
    read_only: bool = Field(False, description="It is the team's, and not this user's.")
    relevance: float | None = Field(None, description="To the query, from 0 to 1.")
    doubts: list[str] = []
    rivals: list[str] = Field([], description="What other agents claim instead.")

    @classmethod
    def of(cls, memory: recalld.Memory, user: str | None, length: int = EXCERPT) -> Self:
        doubts = {
            "stale": memory.stale,
            "overdue for a check": memory.overdue,
            "rests on a retracted source": memory.undermined_by,
            f"in tension with {', '.join(memory.in_tension_with)}": memory.in_tension_with,
        }
        return cls(
            id=memory.id,
            text=memory.text[:length],
            characters_cut=max(len(memory.text) - length, 0),
            key=memory.key,
            kind=memory.kind,
            source=memory.source,
            agent=memory.agent,
            date=f"{memory.observed_at:%Y-%m-%d %H:%M}",
            version=memory.version,
            status=memory.status,
            read_only=memory.user != (user or ""),
            relevance=round(memory.relevance, 2) if isinstance(memory, recalld.Hit) else None,
            doubts=[doubt for doubt, applies in doubts.items() if applies],
            rivals=[rival.text[:length] for rival in memory.rivals],
        )


class Written(BaseModel):
    action: Action
    memory: Memory
    current: Memory | None = Field(None, description="The claim that stands, if this one lost.")


class Recalled(BaseModel):
    memories: list[Memory]
    note: str = ""


class Pack(BaseModel):
    text: str
    left_out: int = Field(0, description="Memories that a larger budget would add.")
    note: str = ""


class Forgotten(BaseModel):
    forgotten: str = Field(description="The id.")


class History(BaseModel):
    versions: list[Memory] = Field(description="The oldest first.")
    earlier: int = Field(0, description="How many older versions are left out.")


def answer(result: BaseModel, text: str | None = None) -> CallToolResult:
    """Most clients show a model the text alone. By default it is the data, as one line of JSON."""
    data = result.model_dump(mode="json", exclude_defaults=True)
    if text is None:
        text = UNSAFE_IN_TEXT.sub(_escaped, json.dumps(data, ensure_ascii=False))
    return CallToolResult(content=[TextContent(text=text)], structured_content=data)


def _escaped(match: regex.Match[str]) -> str:
    """The same JSON, in which no memory can close a client's tag or hide words from a person."""
    return "".join(f"\\u{unit}" for unit in match[0].encode("utf-16-be").hex(" ", 2).split())
