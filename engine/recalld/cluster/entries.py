"""A change as an entry of the log, and back."""

from recalld.model.change import Change, Version
from recalld.v1.recalld_pb2 import Memory
from recalld.v1.storage_pb2 import LoggedChange, TeamState


def encode(change: Change, request_id: str) -> bytes:
    logged = LoggedChange(
        state=change.state,
        shown=[version.serial for version in change.shown],
        retired=change.retired,
        deleted=change.deleted,
        other_vectors=change.other_vectors,
        clears_other=change.clears_other,
        result=map(int, change.result),
        request_id=request_id,
    )
    for serial, memory, vectors in change.stored:
        logged.stored.add(serial=serial, memory=memory.SerializeToString(), vectors=vectors)
    for key, value in change.entries.items():
        logged.entries.add(key=key, value=value)
    return logged.SerializeToString()


def decode(entry: bytes) -> tuple[Change, str]:
    """Also its request id."""
    logged = LoggedChange.FromString(entry)
    stored = {
        each.serial: Version(each.serial, Memory.FromString(each.memory), each.vectors)
        for each in logged.stored
    }
    change = Change(
        state=TeamState.FromString(logged.state.SerializeToString()),  # Frees the rest.
        stored=list(stored.values()),
        shown=[stored[serial] for serial in logged.shown],
        retired=list(logged.retired),
        deleted=list(logged.deleted),
        entries={
            each.key: each.value if each.HasField("value") else None for each in logged.entries
        },
        other_vectors=dict(logged.other_vectors),
        clears_other=logged.clears_other,
        result=tuple(logged.result),
    )
    return change, logged.request_id
