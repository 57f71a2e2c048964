"""What a workload's teams hold before its traffic starts."""

from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np
import psutil
import pyarrow as pa
from numpy.typing import NDArray

from recalld_bench.corpus import Vectors, load_corpus
from recalld_bench.errors import MissingRequirementError
from recalld_bench.load.parquet import read_pool
from recalld_bench.load.pool import Pool, made_up_pool, zipf_shares
from recalld_bench.load.spec import BUILT_IN, REFERENCE, Spec

NONE = -1  # For a user: shared. For a label: no filter.
DAY_SECONDS = 86_400

# Teams never meet, so beyond this many rows they may hold the same ones.
_DISTINCT_ROWS = 100_000
_OLDEST_SECONDS = 365 * DAY_SECONDS

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Memories:
    """Columns. Teams, users, agents and labels are numbers, and a time is in Unix seconds."""

    ids: list[str]
    texts: list[str]
    vectors: Vectors
    teams: Integers
    users: Integers
    agents: Integers
    labels: Integers
    observed_at: Integers

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def with_drawn_fields(
        cls,
        spec: Spec,
        rng: np.random.Generator,
        ids: list[str],
        texts: list[str],
        vectors: Vectors,
        teams: Integers,
        observed_at: Integers,
    ) -> Memories:
        count = len(ids)
        users = np.where(rng.random(count) < spec.shared, NONE, draw_users(spec, rng, count))
        agents, labels = (
            rng.integers(spec.agents, size=count),
            rng.integers(spec.labels, size=count),
        )
        return cls(ids, texts, vectors, teams, users, agents, labels, observed_at)


def draw_users(spec: Spec, rng: np.random.Generator, count: int) -> Integers:
    return rng.integers(spec.users, size=count) if spec.users else np.full(count, NONE)


def user_name(user: int) -> str:
    return "" if user == NONE else f"user-{user}"


def agent_name(agent: int) -> str:
    return f"agent-{agent}"


def metadata_of(team: int, label: int) -> str:
    return f'{{"team":{team},"label":{label}}}'


class Population:
    """A team's memories are drawn anew, and the same, whenever they are asked for."""

    def __init__(self, spec: Spec, present: int) -> None:
        self.spec, self.present = spec, present
        self.shares = zipf_shares(spec.teams, spec.team_skew)
        sizes = np.round(self.shares * spec.teams * spec.memories)
        self.sizes: list[int] = np.maximum(sizes, 1).astype(int).tolist()
        self.pool = _pool(spec, max(self.sizes), min(sum(self.sizes), _DISTINCT_ROWS))
        self._starts = np.cumsum([0, *self.sizes]).tolist()

    def memories(self, team: int) -> Memories:
        size, first, rng = self.sizes[team], self._starts[team], np.random.default_rng([1, team])
        start = first % (len(self.pool.texts) - size + 1)
        return Memories.with_drawn_fields(
            self.spec,
            rng,
            list(map(str, range(first, first + size))),
            self.pool.texts[start : start + size],
            self.pool.vectors[start : start + size],
            np.full(size, team),
            self.present - rng.integers(_OLDEST_SECONDS, size=size),
        )

    def table(self, team: int) -> pa.Table:
        rows = self.memories(team)
        columns = {
            "id": rows.ids,
            "text": rows.texts,
            "user": list(map(user_name, rows.users.tolist())),
            "agent": list(map(agent_name, rows.agents.tolist())),
            "observed_at": pa.array(rows.observed_at, pa.timestamp("s", "UTC")),
            "metadata": [metadata_of(team, label) for label in rows.labels.tolist()],
        }
        if dimension := rows.vectors.shape[1]:
            columns["vector"] = pa.FixedSizeListArray.from_arrays(rows.vectors.ravel(), dimension)
        return pa.table(columns)


def require_memory(size: float, purpose: str, remedy: str) -> None:
    if size > (free := psutil.virtual_memory().available):
        raise MissingRequirementError(
            f"{purpose} would take {size / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free. "
            + remedy
        )


def _pool(spec: Spec, needed: int, wanted: int) -> Pool:
    def require_room(dimension: int) -> None:
        row_bytes = 4 * dimension + 1_000  # With its text, and its row of a table.
        require_memory(needed * row_bytes, "the largest team's rows", "Set fewer memories.")

    if spec.corpus == BUILT_IN:
        require_room(spec.dimension)
        pool = made_up_pool(max(needed, wanted), spec.dimension)
    elif spec.corpus == REFERENCE:
        corpus = load_corpus()
        queries = np.vstack([corpus.measured_queries, corpus.tuning_queries])
        origin = "WordNet's glosses, embedded with the default model."
        pool = Pool(corpus.texts, corpus.vectors, list(corpus.query_texts), queries, origin)
    else:
        pool = read_pool(spec, max(needed, wanted))
    if spec.send == "text":
        pool = replace(
            pool,
            vectors=pool.vectors[:, :0],
            query_vectors=pool.query_vectors[:, :0],
            origin=f"{pool.origin} Only texts are sent, and the server embeds them.",
        )
    if len(pool.texts) >= needed:
        return pool
    require_room(pool.vectors.shape[1])
    return _stretched(pool, needed)


def _stretched(pool: Pool, rows: int) -> Pool:
    origin = f"{pool.origin} A team needs {rows:,}, so texts repeat"
    if pool.vectors.size:
        from recalld_bench.mixture import draw_like  # FAISS takes a while to import.

        vectors = draw_like(pool.vectors, rows)
        origin += ", and vectors are drawn from a mixture fitted to the real ones"
    else:
        vectors = np.empty((rows, 0), np.float32)
    texts = list(islice(cycle(pool.texts), rows))
    return replace(pool, texts=texts, vectors=vectors, origin=f"{origin}.")
