"""Keeping each team's vectors in one space: one dimension, and one model."""

from collections.abc import Sequence

import numpy as np

from recalld.cache.l1 import Share
from recalld.embedding import Embedder
from recalld.index import programs
from recalld.index.view import View
from recalld.model.change import fingerprint
from recalld.model.errors import ConflictError, InvalidArgumentError
from recalld.model.vectors import FLOAT, Vectors, parse_vectors, unit
from recalld.node.team import Team
from recalld.v1.recalld_pb2 import Memory, Scope
from recalld.v1.storage_pb2 import TeamState

_SAMPLE = 64
_WITNESSES = 5
_SAME_MODEL = 0.9  # The int8 and float versions of one model agree to 0.99.


def check_dimension(state: TeamState, dimension: int) -> None:
    if state.dimension not in (0, dimension):
        raise InvalidArgumentError(
            f'team "{state.name}" holds {state.dimension}-dimensional vectors, but this one has '
            f"{dimension}. Use the team's dimension, or a new team."
        )


class Space:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._vouched: set[bytes] = set()  # Teams whose own vectors proved to be this model's.

    def embed_query(self, team: Team, text: str, scope: Scope, share: Share | None) -> Vectors:
        """Without a share of the cache, it neither reads nor fills any."""
        team.read(self.check_model)
        if share is None:
            return self._embed_query(text)
        # By user, or the time of an answer would tell what another user has asked.
        key = fingerprint(self._embedder.name, scope.user, "*" * scope.all_users, text)
        raw = team.cache.embedding(share, key, lambda: self._embed_query(text).tobytes())
        return np.frombuffer(raw, FLOAT)

    def load_model(self, team: Team) -> None:
        """If the team's queries will need it."""
        if team.index.view.state.model == self._embedder.name:
            self._embedder.embed(["ready"])

    def _embed_query(self, text: str) -> Vectors:
        (parts,) = self._embedder.embed([text])
        vector: Vectors = parts.mean(axis=0, dtype=FLOAT)
        return vector

    def embed_missing(self, team: Team, memories: Sequence[Memory]) -> bool:
        """Give a vector to each memory that has none. Return whether any had none."""
        bare = [memory for memory in memories if not memory.vector]
        if bare:
            team.read(self.check_model)
            embedded = self._embedder.embed([memory.text for memory in bare])
            for memory, vectors in zip(bare, embedded, strict=True):
                memory.vector, memory.parts = vectors.tobytes(), len(vectors)
        return bool(bare)

    def admit(self, view: View, state: TeamState, dimension: int, embedded: bool) -> None:
        """Check a write against a team's next state. The first write defines the space."""
        if not state.dimension:
            state.dimension = dimension
            state.model = self._embedder.name if embedded else ""
        elif embedded and state.model != self._embedder.name:
            self.check_model(view, state)
        check_dimension(state, dimension)

    def check_model(self, view: View, state: TeamState | None = None) -> None:
        state, ours = state or view.state, self._embedder.name
        if not state.dimension or state.model == ours or state.uid in self._vouched:
            return
        # The same model goes by many names: a hub's, a folder's, an endpoint's, or none at all.
        if self._reproduces(view):
            self._vouched.add(state.uid)
        elif state.model:
            raise ConflictError(
                f'team "{state.name}" was embedded with "{state.model}", but this store is open '
                f'with "{ours}". Open it with the team\'s model, or use a new team.'
            )
        else:
            raise ConflictError(
                f'team "{state.name}" holds the caller\'s own {state.dimension}-dimensional '
                f'vectors, which "{ours}" does not reproduce. Pass a vector with each text, or use '
                'mode="keyword".'
            )

    def _reproduces(self, view: View) -> bool:
        """Whether the embedder gives some stored texts the vectors that are stored with them."""
        sample = view.ledger.versions(view.serials(programs.EVERYTHING, limit=_SAMPLE).tolist())
        witnesses = [version for version in sample if version.memory.text.strip()]
        witnesses = sorted(witnesses, key=lambda version: len(version.memory.text))[:_WITNESSES]
        agreed = 0
        for _, memory, raw in witnesses:
            stored, (made,) = (
                parse_vectors(raw, view.state.dimension),
                self._embedder.embed([memory.text]),
            )
            if made.shape[1] == stored.shape[1]:
                agreed += int(unit(made[0]) @ unit(stored[0]) > _SAME_MODEL)
        return 2 * agreed > len(witnesses)
