"""What a request may hold. docs/api.md lists the same figures."""

from collections.abc import Collection

from recalld.model.errors import InvalidArgumentError

NAME_LENGTH = 1024  # Characters in a team, id, user, task, agent, session, key, outcome or entity.
TEXT_LENGTH = 1 << 20
NOTE_LENGTH = 1 << 14  # A reason, or how to verify.
QUERY_LENGTH = 1 << 16
METADATA_LENGTH = 1 << 18
FILTER_LENGTH = 1 << 20
NESTING = 32
# A longer string is indexed as this many bytes and a hash, so it can still be told equal or not.
ORDERED_BYTES = 64
LINKS = 1000  # Entries in `evidence`, `entities` or `relations`.
DIMENSION = 4096
PARTS = 8192
K = 1000
BATCH = 1000
BATCH_BYTES = 256 << 20
PAGE = 10_000
FOLLOWED = 100  # Types of link in one recall.
GROUNDS = 2000  # In one answer of `why`.
SHARDS = 256
LIFECYCLES = 1000  # Agents with one of their own.
NOVELTY_SESSIONS = 20
KEY_TEAMS = 1000
SWITCHED_OFF = 1000  # Agents, and tasks.
MESSAGE_BYTES = 64 << 20
FIELDS = 500_000  # In one message over gRPC, with those of the messages inside it.

# gRPC clients refuse messages over 4 MiB unless told otherwise.
PAGE_BYTES = 3 << 20


def check_length(name: str, value: str, limit: int) -> None:
    if len(value) > limit:
        raise InvalidArgumentError(f"{name} has {len(value):,} characters; the limit is {limit:,}.")


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InvalidArgumentError(f"{name} must be from {low:,} to {high:,}, not {value:,}.")


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InvalidArgumentError(
            f'{name} must be one of {", ".join(choices)}; not "{value[:80]}".'
        )


def check_name(name: str, value: str) -> None:
    if not value:
        raise InvalidArgumentError(f"{name} is empty.")
    check_length(name, value, NAME_LENGTH)


def check_team(name: str) -> None:
    check_name("the team's name", name)
