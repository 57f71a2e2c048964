"""Checking a team's records against each other, and its index against them."""

from collections.abc import Iterator

import numpy as np
from google.protobuf.message import DecodeError

from recalld.index import files, programs
from recalld.index.view import View
from recalld.model.errors import CorruptionError
from recalld.model.steps import in_steps
from recalld.model.vectors import FLOAT
from recalld.node.team import Team
from recalld.storage import tables
from recalld.storage.tables import Entry, Head
from recalld.v1.recalld_pb2 import Diagnosis, Memory

_MOST_TOLD = 20


def examine(team: Team, rebuild: bool, diagnosis: Diagnosis) -> None:
    diagnosis.teams += 1
    try:
        with team.held_still() as view:
            damage = list(_damage(view, diagnosis))
            reason = "it was asked for" if rebuild else _fault_in_index(team)
            if reason and not damage:
                team.index_anew()
                diagnosis.repairs.append(f'team "{team.name}": indexed anew, as {reason}.')
            elif not damage and team.index.damaged_files:
                team.index.damaged_files = 0
                diagnosis.repairs.append(f'team "{team.name}": damaged segments were replaced.')
    except CorruptionError as error:
        damage = [str(error)]
    if len(damage) > _MOST_TOLD:
        damage[_MOST_TOLD:] = [f"and {len(damage) - _MOST_TOLD:,} more."]
    diagnosis.damage.extend(f'team "{team.name}": {problem}' for problem in damage)


def _damage(view: View, diagnosis: Diagnosis) -> Iterator[str]:
    """Reading each key also has RocksDB check each block's checksum."""
    ledger = view.ledger
    heads = {tables.HEADS + key: Head.decode(raw) for key, raw in ledger.scan(tables.HEADS)}
    current = {head.serial for head in heads.values()}
    entries = (Entry.decode(*row) for row in ledger.scan(tables.CHRONICLE))
    expected = current | {entry.serial for entry in entries if entry.status != tables.ERASED}
    for _ in ledger.scan(b""):
        pass
    if current != set(ledger.current_serials().tolist()):
        yield "the list of current records does not match the memories' heads."
    for key, head in heads.items():
        if head.slot and not ledger.entries([head.slot])[0]:
            yield f"the key of the memory with the head {key.hex()} has no holder."

    for rows in in_steps(ledger.all_records()):
        diagnosis.records += len(rows)
        vectors = ledger.surviving("vectors", [serial for serial, _ in rows])
        for (serial, record), raw in zip(rows, vectors, strict=True):
            if not raw or len(raw) % (view.state.dimension * FLOAT.itemsize):
                yield f"record {serial} has no whole vector."
            if serial not in expected or not _belongs(record, heads):
                yield f"record {serial} belongs to no memory."
            expected.discard(serial)
    yield from (f"record {serial} is missing." for serial in sorted(expected))


def _belongs(record: bytes, heads: dict[bytes, Head]) -> bool:
    try:
        memory = Memory.FromString(record)
    except DecodeError:
        return False
    head = heads.get(tables.head_key(memory.user, memory.id))
    return head is not None and head.ordinal == memory.ordinal


def _fault_in_index(team: Team) -> str:
    # A damaged segment is not safe to search, so the files come first.
    view = team.index.view
    unsound = {s.path for s in view.segments if s.path and not files.is_sound(s.path)}
    if unsound & {s.path for s in team.index.view.segments}:  # A merge deletes those it replaces.
        return "a segment's file was damaged or missing"
    if not np.array_equal(
        np.sort(view.serials(programs.EVERYTHING)), view.ledger.current_serials()
    ):
        return "its rows were not the current records"
    return ""
