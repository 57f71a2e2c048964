"""A person's verdict on a conflict, and the record of it that weights are fitted to."""

from collections.abc import Iterable

from recalld.claims import history, repeats, weighing
from recalld.claims.conflicts import keep_open, rivals_of
from recalld.claims.draft import Claim, Draft, Held, copy_of
from recalld.claims.provenance import note_retracted_sources
from recalld.model.clock import micros, set_micros
from recalld.model.errors import ConflictError
from recalld.model.memory import bring_home, is_live
from recalld.storage import tables
from recalld.storage.ledger import Ledger
from recalld.v1.recalld_pb2 import Memory, Ruling


def rule(draft: Draft, held: Held, version: int, reason: str) -> Held:
    holder = held.memory
    sides = {held.head.serial: holder} | rivals_of(draft, holder)
    serial = history.last_records(draft.ledger, holder, draft.state.last_serial).get(version)
    serial = held.head.serial if version == holder.version else serial
    winner = draft.memories([serial])[serial] if serial else None
    if not (serial and winner and is_live(winner, draft.clock)):
        raise ConflictError(
            f'"{holder.id}" has no version {version} that could stand. See its history.'
        )
    losers = [side for side in sides.values() if side.version != version]
    if not losers:
        raise ConflictError(f'version {version} of "{holder.id}" is current, and has no rival.')

    ruling = Ruling(id=holder.id, user=holder.user, winner=version, reason=reason)
    set_micros(ruling.at, draft.now)
    for loser in losers:
        ruling.losers.append(loser.version)
        if loser.agent != winner.agent:  # An agent's own versions are never weighed.
            ruling.leads.append(weighing.lead(winner, loser))
    key = tables.about(tables.RULINGS, holder) + tables.number(draft.state.sequence)
    draft.put(key, ruling.SerializeToString())

    winner = copy_of(winner)
    winner.notes.ClearField("rival_serials")
    if serial == held.head.serial:
        return draft.amend(held, winner)
    return draft.supersede(held, _restated(draft, winner, draft.vectors(serial)))


def promote_rival(draft: Draft, held: Held) -> None:
    """After a retraction, which was of one side only. The newest rival takes the others on."""
    if rivals := rivals_of(draft, held.memory):
        heir = copy_of(rivals.pop(serial := max(rivals)))
        keep_open(draft, heir, rivals)
        draft.supersede(held, _restated(draft, heir, draft.vectors(serial)))


def made(ledger: Ledger, users: Iterable[str | None], sequence: int) -> list[Ruling]:
    """Up to that change, the oldest first. The user None stands for everyone."""
    rows = (row for user in users for row in ledger.scan(tables.owned(tables.RULINGS, user)))
    in_order = sorted((int.from_bytes(key[-8:]), raw) for key, raw in rows)
    return [Ruling.FromString(raw) for change, raw in in_order if change <= sequence]


def remove_naming(draft: Draft, memory: Memory, versions: set[int]) -> None:
    """A ruling's reason may quote any side."""
    prefix = tables.about(tables.RULINGS, memory)
    for rest, raw in draft.ledger.scan(prefix):
        ruling = Ruling.FromString(raw)
        if versions & {ruling.winner, *ruling.losers}:
            draft.put(prefix + rest, None)


def refit(draft: Draft) -> None:
    rulings = made(draft.ledger, [None], draft.state.sequence)
    leads = [lead for ruling in rulings for lead in ruling.leads]
    draft.state.weights.CopyFrom(weighing.fitted(leads))


def _restated(draft: Draft, memory: Memory, vectors: bytes) -> Claim:
    """An earlier version, as the next."""
    slot = tables.slot_key(memory)
    if slot and draft.get(slot) not in (None, memory.id.encode()):
        raise ConflictError(f'its key, "{memory.key}", now belongs to another memory.')
    entries = history.entries_of(draft.ledger, memory, draft.state.last_serial)
    is_stamped = any(e.written == e.observed == micros(memory.observed_at) for e in entries)
    gist = repeats.gist_of_stored(memory, vectors, is_stamped)
    bring_home(memory)
    memory.sequence = draft.state.sequence
    set_micros(memory.recorded_at, draft.now)
    memory.notes.ClearField("status")
    memory.notes.ClearField("amended_at")
    note_retracted_sources(draft, memory)
    return Claim(memory, vectors, slot, gist, is_dated=True)
