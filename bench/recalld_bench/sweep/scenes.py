"""The teams that calls are timed on, and what a call's arguments are drawn from."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

import recalld
from recalld.model.clock import system_clock, to_datetime
from recalld_bench.corpus import Vectors
from recalld_bench.sweep.material import Material

AGENTS, SERVICES, BUILDS = 10, 200, 10_000
LONG_HISTORY = "long-history"

_ROWS_OF_A_USER = _ROWS_OF_A_SESSION = 20
_ROWS_AT_ONCE = 50_000
_YEAR = timedelta(days=365)


@dataclass(frozen=True)
class Shape:
    """A team's size is its rows: each vector of each version."""

    name: str
    dimension: int = 384
    parts: int = 1  # Vectors in a memory. Each stands for ten lines of its text.
    versions: int = 1


USUAL = Shape("usual")
WIDE, WIDEST = Shape("768", dimension=768), Shape("1536", dimension=1536)
DOCUMENTS, SUPERSEDED = Shape("documents", parts=20), Shape("superseded", versions=10)
SHAPES = {shape.name: shape for shape in (USUAL, WIDE, WIDEST, DOCUMENTS, SUPERSEDED)}


def present() -> datetime:
    return to_datetime(system_clock())


class Scene:
    """One team. Whoever has the store open sets `db`."""

    db: recalld.Client

    def __init__(self, shape: Shape, folder: Path) -> None:
        self.shape, self._folder = shape, folder
        self.rows = self._memories = 0
        self.halfway = present()  # When half of the latest memories' versions had been written.
        self._material, self._numbers = Material(shape.dimension), count()

    @property
    def team(self) -> recalld.Team:
        return self.db.team(self.shape.name)

    def grow(self, rows: int) -> None:
        shape, team = self.shape, self.team
        if not self.rows:
            self._furnish()
        memories, step = rows // shape.parts // shape.versions, _ROWS_AT_ONCE // shape.parts
        for version in range(shape.versions):
            for start in range(self._memories, memories, step):
                team.load(self._table(np.arange(start, min(start + step, memories))))
            if version == shape.versions // 2:
                self.halfway = present()
        if shape.versions > 1:
            team.load(
                self.table(added := (rows - self.rows) // 100) | {"id": [LONG_HISTORY] * added}
            )
        for _ in range((rows - self.rows) // 1000):
            team.open_session(user=self.user(), agent=self.agent())
        self.rows, self._memories = rows, memories
        team.optimize()

    def below(self, bound: int) -> int:
        return int(self._material.random.integers(bound))

    def name(self) -> str:
        """A new one each time."""
        return f"new{next(self._numbers)}"

    def path(self, suffix: str = "") -> Path:
        return self._folder / f"{self.shape.name}-{self.name()}{suffix}"

    def text(self) -> str:
        return self._material.texts(1, lines=1)[0]

    def vector(self) -> Vectors:
        vector: Vectors = self._material.vectors(1)[0]
        return vector

    def content(self) -> dict[str, Any]:
        texts, vectors = self._contents(1)
        return {"text": texts[0], "vector": vectors[0]}

    def table(self, rows: int) -> dict[str, Any]:
        texts, vectors = self._contents(rows)
        column = pa.array(vectors.ravel())
        for length in reversed(vectors.shape[1:]):
            column = pa.FixedSizeListArray.from_arrays(column, length)
        return {"text": texts, "vector": column}

    def user(self) -> str:
        return f"user{self.below(max(self._memories // _ROWS_OF_A_USER, 1))}"

    def agent(self) -> str:
        return f"agent{self.below(AGENTS)}"

    def shared_id(self) -> str:
        return str(self.below(self._memories) // 5 * 5)

    def new_id(self, **fields: Any) -> str:
        return self.team.remember(id=self.name(), **self.content(), **fields).id

    def _furnish(self) -> None:
        if self.shape.dimension == USUAL.dimension:  # Names the model, so that texts can be asked.
            self.team.remember(self.text())
        for _ in range(5):
            self.new_id(kind="constraint")

    def _contents(self, rows: int) -> tuple[list[str], Vectors]:
        material, parts = self._material, self.shape.parts
        if parts == 1:
            return material.texts(rows), material.vectors(rows)
        return material.texts(rows, 10 * parts), material.vectors(rows * parts).reshape(
            rows, parts, -1
        )

    def _table(self, numbers: np.typing.NDArray[np.int64]) -> dict[str, Any]:
        """Every fifth memory is shared, and the others are their session's user's."""
        random, now, each = self._material.random, present(), numbers.tolist()
        ages = random.random(len(each)).tolist()
        if self.shape.versions > 1:  # A version that is older than the last would not replace it.
            ages = [0.0] * len(each)
        metadata = {
            "build": random.integers(BUILDS, size=len(each)),
            "service": [f"service{n}" for n in random.integers(SERVICES, size=len(each))],
        }
        return self.table(len(each)) | {
            "id": [str(n) for n in each],
            "user": [f"user{n // _ROWS_OF_A_USER}" if n % 5 else None for n in each],
            "session": [f"session{n // _ROWS_OF_A_SESSION}" for n in each],
            "agent": [f"agent{n // _ROWS_OF_A_SESSION % AGENTS}" for n in each],
            "kind": ["preference" if n % 20 == 1 else "fact" for n in each],
            "key": [f"key{n}" if n % 10 == 0 else None for n in each],
            "entities": [[f"entity{n // 50}"] if n % 5 == 0 else None for n in each],
            "evidence": [[str(n - 5)] if n % 25 and n % 5 == 0 else None for n in each],
            "observed_at": [now - age * _YEAR for age in ages],
            "metadata": pa.StructArray.from_arrays(list(metadata.values()), list(metadata)),
        }
