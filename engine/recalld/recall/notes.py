"""The notes that a read works out: they depend on the time, or on other records."""

from collections.abc import Iterable

from recalld.index.view import View
from recalld.model.clock import micros
from recalld.model.memory import is_live, set_parts
from recalld.v1.recalld_pb2 import Memory


def annotate(view: View, memories: Iterable[Memory], now: int, present: int) -> None:
    """Ages count from `now`, and expiry is judged at `present`."""
    for memory in memories:
        if not memory.HasField("notes"):
            continue
        notes = memory.notes
        notes.overdue = notes.HasField("due_at") and micros(notes.due_at) <= now
        if notes.stale and notes.HasField("checked_at"):
            notes.stale = micros(notes.checked_at) < now - view.stale_after
        if serials := notes.rival_serials[:]:
            notes.ClearField("rival_serials")
            for record in filter(None, view.ledger.surviving("records", serials)):
                if is_live(rival := Memory.FromString(record), present):
                    rival.notes.ClearField("rival_serials")
                    rival.notes.status = "rival"
                    notes.rivals.append(rival)
            annotate(view, notes.rivals, now, present)


def attach_vectors(view: View, memories: Iterable[Memory], serials: list[int]) -> None:
    for memory, vectors in zip(memories, view.ledger.vectors(serials), strict=True):
        memory.vector = vectors
        set_parts(memory, vectors, view.state.dimension)
