"""Moving a team to another model while it serves.

The other space follows the team's records by serial. A switch fills in the last few with the team
held still, and swaps the two spaces in one change. A rollback is the same step the other way.
"""

from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

from recalld.claims.draft import Draft
from recalld.embedding import Embedder
from recalld.index import merging
from recalld.index.view import View
from recalld.model.clock import Deadline
from recalld.model.errors import ConflictError, InvalidArgumentError
from recalld.node.space import Space
from recalld.node.standby import swap_spaces
from recalld.node.team import Team
from recalld.storage.folder import resolved
from recalld.storage.ledger import MissingVersionError
from recalld.v1.recalld_pb2 import Memory
from recalld.v1.storage_pb2 import ChosenModel, OtherSpace, TeamState

_STEP = 32


class _OvertakenError(Exception):
    """Another thread has filled these, or the reembedding has ended."""


def is_filling(state: TeamState) -> bool:
    return state.HasField("other") and not state.other.is_previous


def phase_of(state: TeamState) -> str:
    if not is_filling(state):
        return "switched" if state.HasField("other") else "none"
    return "ready" if state.other.was_filled else "filling"


def start(space: Space, team: Team, model: str, url: str) -> None:
    if "@" in (parts := urlsplit(url)).netloc or parts.query:
        raise InvalidArgumentError(
            "the URL is stored, so it cannot hold a password or a query. Give the server the "
            "endpoint's key in RECALLD_REEMBED_API_KEY."
        )
    if not url and (folder := resolved(Path(model))).is_dir():
        model = str(folder)  # The store may next be opened from elsewhere.
    other = OtherSpace(chosen=ChosenModel(model=model, url=url))
    embedder = space.embedder_of(other)
    other.model, other.dimension = embedder.name, embedder.embed(["ready"])[0].shape[1]

    def rule(draft: Draft) -> None:
        state = draft.state
        if not state.dimension:
            raise ConflictError(f'team "{team.name}" has no memories to embed.')
        if not state.HasField("other"):
            team.standby.discard(state)
            state.other.CopyFrom(other)
        elif not is_filling(state) or state.other.chosen != other.chosen:
            raise ConflictError(
                f'team "{team.name}" is being reembedded. Commit or roll back first.'
            )

    team.commit(rule, "", Deadline())


def step(space: Space, team: Team) -> bool:
    """A little of the background work. Returns whether there is more."""
    if not is_filling(team.index.view.state):
        return False
    if _fill(space, team):
        return True
    if not is_filling(state := team.index.view.state):
        return False
    if _build(team, state):
        return True
    if not state.other.was_filled:
        _note_filled(team, state)
    return False


def other_view(space: Space, team: Team) -> View:
    _expect(team.index.view.state, "ready", "switched")
    _catch_up(space, team)
    _build(team, team.index.view.state)  # After an erasure that is all of it, and writes go on.
    with team.held_still() as view:
        _expect(view.state, "ready", "switched")
        _catch_up(space, team)
        return team.standby.caught_up(team.index.view.state).view


def switch(space: Space, team: Team) -> None:
    _swap(space, team, "ready")


def roll_back(space: Space, team: Team) -> None:
    if phase_of(team.index.view.state) == "switched":
        _swap(space, team, "switched")
    _drop_other(team, "filling", "ready")


def commit(team: Team) -> None:
    _drop_other(team, "switched")


def _swap(space: Space, team: Team, phase: str) -> None:
    _expect(team.index.view.state, phase)
    other_view(space, team)
    with team.held_still() as view:
        _expect(view.state, phase)
        _catch_up(space, team)
        team.switch_sides(lambda draft: swap_spaces(draft.state))


def _drop_other(team: Team, *phases: str) -> None:
    def rule(draft: Draft) -> None:
        _expect(draft.state, *phases)
        draft.state.ClearField("other")
        draft.change.clears_other = True

    team.commit(rule, "", Deadline())
    team.standby.discard(team.index.view.state)


def _expect(state: TeamState, *phases: str) -> None:
    if (phase := phase_of(state)) not in phases:
        raise ConflictError(
            f'the reembedding of team "{state.name}" is in the phase {phase}, and this needs '
            f"{' or '.join(phases)}."
        )


def _catch_up(space: Space, team: Team) -> None:
    while _fill(space, team):
        pass


def _build(team: Team, state: TeamState) -> bool:
    """A step towards the other space's index. Returns whether there is more."""
    try:
        index = team.standby.caught_up(state)
    except MissingVersionError:  # A forget or a switch came between.
        return True
    return index.merge(merging.STEADY if state.other.was_filled else merging.SETTLING)


def _fill(space: Space, team: Team) -> bool:
    """Embed the next few records for the other space. Returns whether it left any.

    Those written meanwhile do not count, or under steady writes it would never be done.
    """
    view = team.index.view
    state, other = view.state, view.state.other
    if not state.HasField("other") or other.filled >= state.last_serial:
        return False
    rows = islice(view.ledger.all_records(after=other.filled), _STEP)
    memories = {
        serial: Memory.FromString(raw) for serial, raw in rows if serial <= state.last_serial
    }
    texts = list(dict.fromkeys(_text_of(memory) for memory in memories.values()))
    made = dict(zip(texts, _embedder(space, other).embed(texts) if texts else [], strict=True))
    if any(vectors.shape[1] != other.dimension for vectors in made.values()):
        raise ConflictError(f'"{other.model}" no longer gives {other.dimension} dimensions.')

    def rule(draft: Draft) -> None:
        if (draft.state.uid, draft.state.side, draft.state.other) != (state.uid, state.side, other):
            raise _OvertakenError
        for serial in draft.memories(memories):  # Not those that have been deleted meanwhile.
            draft.change.other_vectors[serial] = made[memories[serial].text].tobytes()
        draft.state.other.filled = max(memories) if len(memories) == _STEP else state.last_serial

    with suppress(_OvertakenError):
        team.commit(rule, "", Deadline())
        return len(memories) == _STEP
    return True


def _note_filled(team: Team, state: TeamState) -> None:
    def rule(draft: Draft) -> None:
        other = draft.state.other
        if not is_filling(draft.state) or other.chosen != state.other.chosen:
            raise _OvertakenError
        other.was_filled = True

    with suppress(_OvertakenError):
        team.commit(rule, "", Deadline())


def _embedder(space: Space, other: OtherSpace) -> Embedder:
    if not other.model:
        raise ConflictError(
            "the earlier vectors were the caller's own, so none can be made for what has been "
            "written since the switch."
        )
    if (embedder := space.embedder_of(other)).name != other.model:
        raise ConflictError(f'that needs "{other.model}", but "{embedder.name}" is what is open.')
    return embedder


def _text_of(memory: Memory) -> str:
    if not memory.text.strip():
        raise ConflictError(
            f'version {memory.version} of the memory "{memory.id}" has a vector and no text, so it '
            "cannot be embedded. Forget it, or keep the model that serves."
        )
    return memory.text
