"""A context pack, as the SDK returns it."""

import operator
from dataclasses import dataclass
from typing import Literal, Self, cast

from recalld.client.records import Hit, Memory
from recalld.model.errors import InvalidArgumentError
from recalld.packs.tokens import CountTokens
from recalld.v1 import recalld_pb2 as pb

Part = Literal["pinned", "constraints", "preferences", "hits"]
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

    @classmethod
    def read(cls, response: pb.ContextResponse) -> Self:
        return cls(
            response.text,
            response.tokens,
            list(map(Memory, response.standing)),
            list(map(Hit, response.hits)),
            [
                Omission(cast(Part, o.part), cast(Reason, o.reason), o.id, o.user, o.count)
                for o in response.omitted
            ],
            [Failure(cast(Part, failure.part), failure.message) for failure in response.failures],
        )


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
