"""Keeping each team's vectors in one space: one dimension, and one model."""

from collections.abc import Callable, Sequence
from functools import partial, wraps

import numpy as np

from recalld.cache.l1 import Share
from recalld.embedding import Embedder
from recalld.index import programs
from recalld.index.view import View
from recalld.model.change import fingerprint
from recalld.model.clock import Deadline
from recalld.model.errors import ConflictError, InvalidArgumentError, ModelChangedError
from recalld.model.vectors import FLOAT, Vectors, parse_vectors, unit
from recalld.node.team import Team
from recalld.v1.recalld_pb2 import Memory, Scope
from recalld.v1.storage_pb2 import OtherSpace, TeamState

Embed = Callable[[Sequence[str]], list[Vectors]]

_SAMPLE = 64
_WITNESSES = 5
_SAME_MODEL = 0.9  # The int8 and float versions of one model agree to 0.99.


def check_dimension(state: TeamState, dimension: int) -> None:
    if state.dimension not in (0, dimension):
        raise InvalidArgumentError(
            f'team "{state.name}" holds {state.dimension}-dimensional vectors, but this one has '
            f"{dimension}. Use the team's dimension, or a new team."
        )


def across_a_switch[**Arguments, Result](
    call: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """For a call that embeds and then acts. It must leave its request as it came."""

    @wraps(call)
    def patient(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        while True:
            try:
                return call(*args, **kwargs)
            except ModelChangedError:
                pass

    return patient


class Space:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._chosen: dict[tuple[str, str], Embedder] = {}
        self._vouched: set[tuple[bytes, bool, str]] = set()  # Vectors that proved to be a model's.

    def embedder_of(self, space: TeamState | OtherSpace) -> Embedder:
        if not space.HasField("chosen"):
            return self._embedder
        choice = model, url = space.chosen.model, space.chosen.url
        if choice not in self._chosen:
            self._chosen.setdefault(choice, self._embedder.sibling(model, url or None))
        return self._chosen[choice]

    def embed_query(
        self,
        team: Team,
        state: TeamState,
        text: str,
        scope: Scope,
        share: Share | None,
        deadline: Deadline,
    ) -> Vectors:
        """Without a share of the cache, it neither reads nor fills any."""
        embed = partial(self.embedder_of(state).embed_queries, deadline=deadline)
        embedder = self._checked(team, state, embed)
        if share is None:
            return self._embed_query(embed, text)
        # By user, or the time of an answer would tell what another user has asked.
        key = fingerprint(embedder.name, scope.user, "*" * scope.all_users, text)
        raw = team.cache.embedding(share, key, lambda: self._embed_query(embed, text).tobytes())
        return np.frombuffer(raw, FLOAT)

    def embed_for(self, view: View, text: str) -> Vectors:
        """A query's vector in any view's space, with no cache."""
        self._check_model(view, view.state, embed := self.embedder_of(view.state).embed)
        return self._embed_query(embed, text)

    def load_model(self, team: Team) -> None:
        """If the team's queries will need it."""
        state = team.index.view.state
        if state.model == (embedder := self.embedder_of(state)).name:
            embedder.embed(["ready"])

    def embed_missing(
        self, team: Team, memories: Sequence[Memory], deadline: Deadline
    ) -> Embedder | None:
        """Give a vector to each memory that has none. If any had none, return what made them."""
        if not (bare := [memory for memory in memories if not memory.vector]):
            return None
        state = team.index.view.state
        embed = partial(self.embedder_of(state).embed, deadline=deadline)
        embedder = self._checked(team, state, embed)
        for memory, vectors in zip(bare, embed([m.text for m in bare]), strict=True):
            memory.vector, memory.parts = vectors.tobytes(), len(vectors)
        return embedder

    def admit(self, view: View, state: TeamState, dimension: int, used: Embedder | None) -> None:
        """Check a write against a team's next state. The first write defines the space."""
        if used and used is not self.embedder_of(state):
            raise ModelChangedError(f'team "{state.name}" has switched to another model.')
        if not state.dimension:
            state.dimension = dimension
            state.model = used.name if used else ""
        elif used:
            self._check_model(view, state, used.embed)
        check_dimension(state, dimension)

    def _embed_query(self, embed: Embed, text: str) -> Vectors:
        (parts,) = embed([text])
        vector: Vectors = parts.mean(axis=0, dtype=FLOAT)
        return vector

    def _checked(self, team: Team, state: TeamState, embed: Embed) -> Embedder:
        embedder = self.embedder_of(state)
        if state.model != embedder.name:
            team.read(lambda view: self._check_model(view, state, embed))
        return embedder

    def _check_model(self, view: View, state: TeamState, embed: Embed) -> None:
        pairing = state.uid, state.side, (ours := self.embedder_of(state).name)
        if not state.dimension or state.model == ours or pairing in self._vouched:
            return
        if view.state.side != state.side:
            raise ModelChangedError(f'team "{state.name}" has switched to another model.')
        # The same model goes by many names: a hub's, a folder's, an endpoint's, or none at all.
        if self._reproduces(view, embed):
            self._vouched.add(pairing)
        elif state.model:
            raise ConflictError(
                f'team "{state.name}" was embedded with "{state.model}", but this store is open '
                f'with "{ours}". Open it with the team\'s model, or run `recalld team reembed`.'
            )
        else:
            raise ConflictError(
                f'team "{state.name}" holds the caller\'s own {state.dimension}-dimensional '
                f'vectors, which "{ours}" does not reproduce. Pass a vector with each text, or use '
                'mode="keyword".'
            )

    def _reproduces(self, view: View, embed: Embed) -> bool:
        """Whether the embedder gives some stored texts the vectors that are stored with them."""
        sample = view.ledger.versions(view.serials(programs.EVERYTHING, limit=_SAMPLE).tolist())
        witnesses = [version for version in sample if version.memory.text.strip()]
        witnesses = sorted(witnesses, key=lambda version: len(version.memory.text))[:_WITNESSES]
        agreed = 0
        for _, memory, raw in witnesses:
            stored, (made,) = (
                parse_vectors(raw, view.state.dimension),
                embed([memory.text]),
            )
            if made.shape[1] == stored.shape[1]:
                agreed += int(unit(made[0]) @ unit(stored[0]) > _SAME_MODEL)
        return 2 * agreed > len(witnesses)
