"""What a write can come to."""

from enum import IntEnum
from typing import NamedTuple


class Action(IntEnum):
    """The numbers are stored with request ids."""

    CREATED = 0
    SUPERSEDED = 1
    CORROBORATED = 2
    REPEATED = 3
    DISPUTED = 4
    OUTWEIGHED = 5
    LATE = 6


class Outcome(NamedTuple):
    action: int
    serial: int  # Of the record that holds what was written.
    current: int  # Of the memory's current record.
