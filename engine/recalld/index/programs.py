"""Programs over terms, as the filter kernel runs them. Each leaves one bitmap of rows."""

import struct
from collections import defaultdict
from collections.abc import Iterable

from recalld.index import terms
from recalld.model.memory import ARCHIVE
from recalld.model.memos import memo
from recalld.v1.recalld_pb2 import Memory
from recalld_kernels.terms import ADD, ADD_SERIALS, AND, NOT, OR, PUSH

Program = bytes
Range = tuple[bytes, bytes]

NOTHING = bytes([PUSH])
EVERYTHING = bytes([PUSH, NOT])


def within(*ranges: Range) -> Program:
    """Rows that have a term in any of the half-open ranges."""
    return NOTHING + b"".join(
        bytes([ADD, len(low), len(high)]) + low + high for low, high in ranges
    )


def just(term: bytes) -> Range:
    return term, term + b"\0"


def negated(program: Program) -> Program:
    return program + bytes([NOT])


def all_of(programs: Iterable[Program]) -> Program:
    first, *rest = [program for program in programs if program != EVERYTHING] or [EVERYTHING]
    return first + b"".join(program + bytes([AND]) for program in rest)


def any_of(programs: Iterable[Program]) -> Program:
    first, *rest = list(programs) or [NOTHING]
    return first + b"".join(program + bytes([OR]) for program in rest)


def named(field: str, *names: str) -> Program:
    """Rows whose field has one of these values. The empty name stands for no value."""
    return within(*(just(terms.PREFIXES[field] + terms.name_key(name)) for name in names))


def until(prefix: bytes, moment: int) -> Program:
    """Rows whose time under this prefix is at or before the moment."""
    return within((prefix, prefix + terms.time_key(moment + 1)))


def with_serials(serials: list[int], and_from: int) -> Program:
    steps = struct.pack(f"<B{len(serials) + 2}q", ADD_SERIALS, len(serials), *serials, and_from)
    return NOTHING + steps


def exactly(memories: Iterable[Memory]) -> Program:
    """The rows of these memories, in whichever version."""
    ids = defaultdict(list)
    for memory in memories:
        ids[memory.user].append(memory.id)
    return any_of(all_of([named("user", user), named("id", *own)]) for user, own in ids.items())


ARCHIVED = terms.PREFIXES["tier"] + terms.name_key(ARCHIVE)
FIRST_PARTS = negated(within(just(terms.FURTHER_PART)))

# Every read ends with this but for the time, which is spliced in.
_UNEXPIRED = negated(until(terms.EXPIRY, -1)) + bytes([AND])
_BEFORE_TIME, _AFTER_TIME = _UNEXPIRED.split(terms.time_key(0))


def unexpired(program: Program, now: int) -> Program:
    return program + _BEFORE_TIME + terms.time_key(now + 1) + _AFTER_TIME


def timeless(program: Program, now: int) -> bytes:
    """What is the same in a program whenever `unexpired` is applied to it."""
    return program.replace(_BEFORE_TIME + terms.time_key(now + 1), b"")


@memo(4096)
def readable(user: str, all_users: bool, task: str) -> Program:
    """What a reader sees: its own and the shared, its task's and those of no task."""
    users = EVERYTHING if all_users else named("user", *{user, ""})
    return all_of([users, named("task", task, "") if task else EVERYTHING])


def writable(user: str, all_users: bool, task: str) -> Program:
    """What a writer may change: just the scope that it names."""
    users = EVERYTHING if all_users else named("user", user)
    return all_of([users, named("task", task) if task else EVERYTHING])
