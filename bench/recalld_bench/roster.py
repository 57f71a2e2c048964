"""Who takes part in the peer benchmark, and what each needs installed."""

import pkgutil
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from recalld_bench.errors import MissingRequirementError

if TYPE_CHECKING:
    from recalld_bench.contender import Contender
    from recalld_bench.workload import Rows

EMBEDDED = "recalld embedded"
GRPC = "recalld gRPC"
INDEX_ALONE = "recalld index"
FAISS_INDEXES = FAISS_PQ96, FAISS_PQ192, FAISS_HNSW = "FAISS PQ96", "FAISS PQ192", "FAISS HNSW"
QDRANT = "Qdrant"
REDIS = "Redis"
PGVECTOR = "pgvector"
CHROMA = "Chroma"
LANCEDB_HNSW, LANCEDB_RABITQ = "LanceDB HNSW", "LanceDB RaBitQ"

OURS = (INDEX_ALONE, EMBEDDED, GRPC)
# Contenders that do the same work for a search.
LEAGUES = {
    "Index alone, ids": (INDEX_ALONE, *FAISS_INDEXES),
    "In-process": (EMBEDDED, QDRANT, LANCEDB_HNSW, LANCEDB_RABITQ),
    "Servers": (GRPC, REDIS, PGVECTOR, CHROMA),
}

_CLIENTS = "in a clone of recalld, run `pip install '.[peers]'`"
_LANCEDB = "in a clone of recalld, run `pip install '.[lancedb]'`"


@dataclass(frozen=True)
class Entry:
    """`adapter` is named, not imported, because its client may not be installed."""

    name: str
    adapter: str
    how_to_install: str = "reinstall recalld"

    def open(self, rows: Rows) -> AbstractContextManager[Contender]:
        try:
            adapter = pkgutil.resolve_name(f"recalld_bench.contenders.{self.adapter}")
        except ModuleNotFoundError as error:
            raise MissingRequirementError(f"the module {error.name} is not installed") from error
        contender: AbstractContextManager[Contender] = adapter(rows)
        return contender


ROSTER = (
    # The server goes first: it is ready only once the kernels are compiled, and the embedded
    # engine then finds them cached. No contender's start-up counts towards its load.
    Entry(GRPC, "recalld_engine:open_grpc"),
    Entry(EMBEDDED, "recalld_engine:open_embedded"),
    Entry(INDEX_ALONE, "recalld_index:open_index"),
    Entry(FAISS_PQ96, "faiss_indexes:open_ivf_pq96"),
    Entry(FAISS_PQ192, "faiss_indexes:open_ivf_pq192"),
    Entry(FAISS_HNSW, "faiss_indexes:open_hnsw"),
    Entry(QDRANT, "qdrant:open_qdrant", _CLIENTS),
    Entry(
        REDIS,
        "redis_vector_sets:open_redis",
        f"{_CLIENTS}, and put redis-server 8.2 or later on PATH (conda-forge: redis-server)",
    ),
    Entry(
        PGVECTOR,
        "postgres:open_pgvector",
        f"{_CLIENTS}, and put postgres with pgvector 0.7 or later on PATH (conda-forge: pgvector)",
    ),
    Entry(
        CHROMA,
        "chroma:open_chroma",
        f"{_CLIENTS}, and put chroma 1.5 or later on PATH (`pipx install chromadb`)",
    ),
    Entry(LANCEDB_HNSW, "lance:open_hnsw", _LANCEDB),
    Entry(LANCEDB_RABITQ, "lance:open_rabitq", _LANCEDB),
)


def select(names: list[str]) -> list[Entry]:
    """The entries whose names contain any of these, in any case; with no names, all of them."""
    chosen = set() if names else set(ROSTER)
    for name in names:
        matches = {entry for entry in ROSTER if name.lower() in entry.name.lower()}
        if not matches:
            known = ", ".join(entry.name for entry in ROSTER)
            raise ValueError(f'no contender is called "{name}". Choose from: {known}.')
        chosen |= matches
    return [entry for entry in ROSTER if entry in chosen]
