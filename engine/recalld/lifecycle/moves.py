"""A decision to move or delete a memory, and carrying it out if it still holds."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from recalld.claims import sessions
from recalld.claims.draft import Draft, Held, copy_of
from recalld.claims.provenance import citing_any, owner_of
from recalld.index import programs, terms
from recalld.index.view import View
from recalld.lifecycle.survey import Item, is_fixed, keeps_its_sources, links_of
from recalld.model import limits
from recalld.model.clock import set_micros
from recalld.model.memory import ARCHIVE, LONG_TERM, bring_home, home_of
from recalld.storage.tables import head_key
from recalld.v1.recalld_pb2 import Memory

DELETED = "deleted"
RESTORED = "restored"

Name = tuple[str, str]  # A user and an id.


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
    needed = _needed(draft, view, [move.item for move in moves if move.hides], surveyed)
    done, collapsed = [], defaultdict(list)
    for move in moves:
        item, into = move.item, move.into
        if not (held := _as_surveyed(draft, item)) or (into and not _as_surveyed(draft, into)):
            continue
        if move.hides and (item.user, item.id) in needed:
            continue
        if move.target == DELETED:
            draft.remove(held.memory)
        else:
            _relocate(draft, held, move.target, move.reason, into.id if into else "")
        if into:
            collapsed[into].append(item.id)
        done.append(move)
    for keeper, ids in collapsed.items():
        held = draft.own(keeper.user, keeper.id)
        linked = [*dict.fromkeys([*held.memory.notes.duplicates, *ids])][-limits.LINKS :]
        keeper.serial = _set_duplicates(draft, held, linked).head.serial
    return done


def archive(draft: Draft, view: View, memories: Sequence[Memory]) -> list[Memory]:
    """As a caller asks, but for those that are protected. Returns the rest."""
    needed = _needed(draft, view, memories, 0)
    free = [m for m in memories if not is_fixed(m) and (m.user, m.id) not in needed]
    for memory in free:
        _relocate(draft, draft.own(memory.user, memory.id), ARCHIVE, "asked")
    return free


def restore(draft: Draft, memories: Sequence[Memory]) -> None:
    released = defaultdict(set)
    for memory in memories:
        if into := memory.notes.moved.into:
            released[head_key(memory.user, into)].add(memory.id)
        home = LONG_TERM if home_of(memory) == ARCHIVE else home_of(memory)
        _relocate(draft, draft.own(memory.user, memory.id), home, RESTORED)
    for key, ids in released.items():
        if keeper := draft.held(key):
            _set_duplicates(
                draft, keeper, [i for i in keeper.memory.notes.duplicates if i not in ids]
            )


def _as_surveyed(draft: Draft, item: Item) -> Held | None:
    held = draft.held(head_key(item.user, item.id))
    return held if held and held.head.serial == item.serial else None


def _relocate(draft: Draft, held: Held, tier: str, reason: str, into: str = "") -> None:
    memory = copy_of(held.memory)
    home = home_of(memory)
    if memory.notes.moved.reason == RESTORED and tier != ARCHIVE:
        reason = RESTORED  # Or the next pass would collapse it again.
    bring_home(memory)
    if tier != home or reason == RESTORED:
        moved = memory.notes.moved
        moved.home, moved.reason, moved.into = tier if home == ARCHIVE else home, reason, into
        set_micros(moved.at, draft.now)
    memory.tier = tier
    draft.rewrite(held, memory)


def _set_duplicates(draft: Draft, held: Held, ids: list[str]) -> Held:
    if ids == held.memory.notes.duplicates:
        return held
    (memory := copy_of(held.memory)).notes.duplicates[:] = ids
    return draft.rewrite(held, memory)


def _needed(draft: Draft, view: View, items: Sequence[Item | Memory], after: int) -> set[Name]:
    """Those of an open session, and any that a live claim with a serial past `after` refers to."""
    if not items:
        return set()
    starts = [terms.relation_term(item.id) for item in items]
    relating = programs.within(*((start, start + terms.END) for start in starts))
    citing = citing_any([Memory(user=item.user, id=item.id) for item in items])
    newer = programs.with_serials([], after + 1)
    serials = view.serials(programs.all_of([newer, programs.any_of([citing, relating])]))
    ids = {item.id for item in items}
    cited = {
        (owner_of(draft, claim, id), id)
        for claim in view.ledger.memories(serials.tolist())
        if keeps_its_sources(claim, draft.clock)
        for id in links_of(claim) & ids
    }
    known = {
        name: sessions.find(view.ledger, *name)
        for name in {(item.user, item.session) for item in items if item.session}
    }
    opened = {
        name for name, session in known.items() if session and not session.HasField("closed_at")
    }
    return cited | {(item.user, item.id) for item in items if (item.user, item.session) in opened}
