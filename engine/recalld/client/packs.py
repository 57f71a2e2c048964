"""A context pack, as the SDK returns it."""

import operator
from dataclasses import dataclass, fields
from datetime import timedelta
from functools import partial
from typing import Literal, Self

from recalld.client.fields import READERS, plain, read
from recalld.client.records import Hit, Memory
from recalld.model.errors import InvalidArgumentError
from recalld.packs.tokens import CountTokens
from recalld.v1 import recalld_pb2 as pb

Part = Literal["pinned", "constraints", "preferences", "handoff", "hits"]
Reason = Literal["budget", "limit", "no_text", "thin", "repeat"]


@dataclass(frozen=True, slots=True)
class Omission:
    """A memory that was left out. With the reason "limit", it is `count` of them, and has no id."""

    part: Part
    reason: Reason
    id: str
    user: str
    count: int


@dataclass(frozen=True, slots=True)
class Failure:
    """A part of a pack that could not be loaded."""

    part: Part
    message: str


@dataclass(frozen=True, slots=True)
class ContextPack:
    text: str
    """Ready for a prompt. Empty if there is nothing to say, or no room to say it."""
    tokens: int
    standing: list[Memory]
    """The pinned memories, constraints and preferences that are in the text, in its order."""
    hits: list[Hit]
    """The hits that are in the text, in its order."""
    omitted: list[Omission]
    failures: list[Failure]
    trace_id: str
    off: bool
    """Memory is switched off for the agent or the task."""
    fallback: str
    """Empty, unless the hits are by keywords alone: then why the query could not be embedded."""

    @classmethod
    def of(cls, response: pb.ContextResponse) -> Self:
        own = response.DESCRIPTOR.fields_by_name
        names = (field.name for field in fields(cls))
        return cls(*(plain(response if name in own else response.boot, name) for name in names))


@dataclass(frozen=True, slots=True)
class BootPack(ContextPack):
    """Its hits are the summaries of related sessions."""

    gap: timedelta | None
    """Since the last session was active. None if there was none."""
    handoff: Memory | None
    handoff_stale: bool
    """It is over a week old, or a later session did something and left no summary."""
    complete: bool
    """No part failed to load, and none was cut by the budget or a limit."""
    contradicted: list[str]
    """The ids of the memories in the text that have a rival, or are in tension with another."""


READERS.update({pb.Omission: partial(read, Omission), pb.Failure: partial(read, Failure)})


def checked_counter(count_tokens: CountTokens) -> CountTokens:
    if not callable(count_tokens):
        raise InvalidArgumentError(f"count_tokens must be a function, not {count_tokens!r:.80}.")

    def count(text: str) -> int:
        tokens = count_tokens(text)
        if not hasattr(tokens, "__index__") or tokens < 0:
            raise InvalidArgumentError(
                f"count_tokens must return a whole number from 0, not {tokens!r:.80}."
            )
        return operator.index(tokens)

    return count
