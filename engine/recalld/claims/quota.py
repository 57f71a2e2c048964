"""The most memories that a team may hold."""

from collections.abc import Iterable

from recalld.index import programs
from recalld.index.view import View
from recalld.model.change import Change
from recalld.model.errors import ConflictError


def check_room(change: Change, staged: Iterable[Change], view: View) -> None:
    """`staged` must be taken before `view`, so that each earlier change is in one of them."""
    if (growth := _growth(change)) <= 0:
        return
    unseen = sum(_growth(each) for each in staged if each.state.sequence > view.state.sequence)
    if view.count(programs.EVERYTHING) + unseen + growth > (
        most := change.state.policy.max_memories
    ):
        raise ConflictError(
            f'team "{change.state.name}" would pass its quota of {most:,} memories. '
            "Forget some, or raise its max_memories."
        )


def _growth(change: Change) -> int:
    return len(change.shown) - len(change.retired)
