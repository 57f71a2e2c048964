"""A segment: immutable columns, and a bitmap of the rows that are still current."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recalld.index.widths import FACTOR_BYTES
from recalld.model.memory import ARCHIVE, TIERS
from recalld_kernels.layout import BLOCK, Columns, Indices, Integers, locate
from recalld_kernels.lookup import retire


def to_bitmap(flags: NDArray[np.bool_]) -> Indices:
    packed = np.packbits(flags, bitorder="little").tobytes()
    return np.frombuffer(packed + bytes(-len(packed) % 4), np.uint32)


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    columns: Columns
    addresses: Integers  # Its entry in the kernels' table of segments.
    live_rows: int
    is_archive: bool  # All of its rows are archived, or none is.
    shard: tuple[int, int] | None = None  # (number, of how many). The tail belongs to all.
    path: Path | None = None
    _order: list[Indices] = field(default_factory=list)  # Copies share it, once it is made.

    @classmethod
    def of(
        cls, columns: Columns, shard: tuple[int, int] | None = None, path: Path | None = None
    ) -> Segment:
        live_rows = int(np.bitwise_count(columns.live).sum())
        addresses = np.array([locate(column) for column in columns])
        is_archive = bool(len(columns.rows)) and columns.rows["tier"][0] == TIERS.index(ARCHIVE)
        return cls(columns, addresses, live_rows, is_archive, shard, path)

    @property
    def key(self) -> int:
        """The same for every copy that differs only in what is retired."""
        return id(self.columns.rows)

    @property
    def size(self) -> int:
        return len(self.columns.rows)

    @property
    def code_bytes(self) -> int:
        sign_bytes = self.columns.signs.nbytes // (len(self.columns.newest) * BLOCK)
        return self.size * (sign_bytes + FACTOR_BYTES) + self.columns.planes.nbytes

    @property
    def total_bytes(self) -> int:
        return sum(column.nbytes for column in self.columns)

    def by_ordinal(self) -> Indices:
        """Its rows in that order, so that a page of a list costs the same wherever it starts."""
        if not self._order:
            self._order.append(self.columns.rows["ordinal"].argsort().astype(np.uint32))
        return self._order[0]

    def is_live(self) -> NDArray[np.bool_]:
        bits = np.unpackbits(self.columns.live.view(np.uint8), count=self.size, bitorder="little")
        return bits.view(np.bool_)

    def without(self, serials: Integers) -> Segment:
        """A copy in which these versions are retired. Readers of this one see no change."""
        live = self.columns.live.copy()
        cleared = retire(self.columns.rows, self.columns.by_serial, serials, live)
        return self._with_live(live, self.live_rows - cleared) if cleared else self

    def with_only(self, serials: Integers) -> Segment:
        """A copy in which all other versions are retired."""
        live = np.isin(self.columns.rows["serial"], serials) & self.is_live()
        return self._with_live(to_bitmap(live), int(np.count_nonzero(live)))

    def _with_live(self, live: Indices, live_rows: int) -> Segment:
        addresses = self.addresses.copy()
        addresses[-1] = locate(live)
        columns = self.columns._replace(live=live)
        return replace(self, columns=columns, addresses=addresses, live_rows=live_rows)


def table_of(segments: Sequence[Segment]) -> Integers:
    """What the kernels take. It is valid only while the segments are alive."""
    table = np.array([segment.addresses for segment in segments], np.int64)
    return table.reshape(len(segments), len(Columns._fields), 2)
