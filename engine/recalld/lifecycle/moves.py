"""A decision to move or delete a memory, and carrying it out if it still holds."""

from collections.abc import Sequence
from typing import NamedTuple

from recalld.claims import sessions
from recalld.claims.draft import Draft, Held, copy_of
from recalld.claims.provenance import citing_any
from recalld.index import programs, terms
from recalld.index.view import View
from recalld.lifecycle.survey import Item, keeps_its_sources, links_of
from recalld.model import limits
from recalld.model.clock import set_micros
from recalld.model.memory import ARCHIVE, bring_home, home_of
from recalld.storage.tables import head_key
from recalld.v1.recalld_pb2 import Memory

DELETED = "deleted"
RESTORED = "restored"


class Move(NamedTuple):
    item: Item
    target: str  # A tier, or DELETED.
    reason: str
    detail: str
    into: Item | None = None

    @property
    def hides(self) -> bool:
        return self.target in (ARCHIVE, DELETED)


def carry_out(draft: Draft, view: View, moves: Sequence[Move], surveyed: int) -> list[Move]:
    """Those that were done. `surveyed` is the last serial that their survey saw."""
    needed = _needed_since(draft, view, [move.item for move in moves if move.hides], surveyed)
    done = []
    for move in moves:
        item = move.item
        held = draft.held(head_key(item.user, item.id))
        if not held or held.head.serial != item.serial or (move.hides and item in needed):
            continue
        if move.into and not _link_duplicate(draft, move.into, item):
            continue
        if move.target == DELETED:
            draft.remove(held.memory)
        else:
            relocate(draft, held, move.target, move.reason, move.into.id if move.into else "")
        done.append(move)
    return done


def relocate(draft: Draft, held: Held, tier: str, reason: str, into: str = "") -> None:
    memory = copy_of(held.memory)
    home, kept_in = home_of(memory), memory.notes.moved.into
    bring_home(memory)
    if tier != home or reason == RESTORED:
        moved = memory.notes.moved
        moved.home, moved.reason, moved.into = tier if home == ARCHIVE else home, reason, into
        set_micros(moved.at, draft.now)
    memory.tier = tier
    draft.rewrite(held, memory)
    if kept_in and (keeper := draft.held(head_key(memory.user, kept_in))):
        _set_duplicates(
            draft, keeper, [id for id in keeper.memory.notes.duplicates if id != memory.id]
        )


def _link_duplicate(draft: Draft, keeper: Item, duplicate: Item) -> bool:
    """False if the one that was to stay has changed."""
    held = draft.held(head_key(keeper.user, keeper.id))
    if not held or held.head.serial != keeper.serial:
        return False
    ids = [*held.memory.notes.duplicates, duplicate.id][-limits.LINKS :]
    keeper.serial = _set_duplicates(draft, held, ids).head.serial
    return True


def _set_duplicates(draft: Draft, held: Held, ids: list[str]) -> Held:
    if ids == held.memory.notes.duplicates:
        return held
    (memory := copy_of(held.memory)).notes.duplicates[:] = ids
    return draft.rewrite(held, memory)


def _needed_since(draft: Draft, view: View, items: Sequence[Item], surveyed: int) -> set[Item]:
    if not items:
        return set()
    starts = [terms.relation_term(item.id) for item in items]
    relating = programs.within(*((start, start + terms.END) for start in starts))
    citing = citing_any([Memory(user=item.user, id=item.id) for item in items])
    newer = programs.with_serials([], surveyed + 1)
    serials = view.serials(programs.all_of([newer, programs.any_of([citing, relating])]))
    claims = view.ledger.memories(serials.tolist())
    ids = {
        id for claim in claims if keeps_its_sources(claim, draft.clock) for id in links_of(claim)
    }
    known = {
        name: sessions.find(view.ledger, *name)
        for name in {(item.user, item.session) for item in items if item.session}
    }
    opened = {
        name for name, session in known.items() if session and not session.HasField("closed_at")
    }
    return {item for item in items if item.id in ids or (item.user, item.session) in opened}
