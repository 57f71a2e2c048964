"""What a reader sees of a team: one state, and the segments that match it."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from recalld.index import programs
from recalld.index.bygones import Bygones
from recalld.index.fan_out import fan_out, spread
from recalld.index.programs import Program
from recalld.index.segment import Segment, table_of
from recalld.model.clock import DAY, micros
from recalld.model.vectors import FLOAT
from recalld.storage.ledger import Ledger
from recalld.text.words import Analyzer
from recalld.v1.storage_pb2 import TeamState
from recalld_kernels.layout import Floats, Integers, Reals, Records
from recalld_kernels.lookup import count_rows, latest_serials, matching_rows, row_of_each_term
from recalld_kernels.rotation import rotation_for
from recalld_kernels.search import search

DEFAULT_STALE_AFTER = 90 * DAY
_READ_AT_ONCE = 128
_NO_ORDER = np.empty(0, np.uint32)


class View:
    """Never changes, so it is read without a lock."""

    __slots__ = (
        "_caution",
        "_is_large",
        "_live",
        "_shards",
        "analyzer",
        "bygones",
        "ledger",
        "rotation",
        "segments",
        "stale_after",
        "state",
        "table",
    )

    def __init__(
        self,
        ledger: Ledger,
        state: TeamState,
        segments: Iterable[Segment],
        analyzer: Analyzer,
        bygones: Bygones | None = None,
    ) -> None:
        self.ledger = ledger
        self.bygones = bygones or Bygones(ledger)  # Shared by all the views of one index.
        self.state = state
        self.analyzer = analyzer  # The one that made the segments' words.
        # The largest goes first: it sets the highest bar for the rest.
        self.segments = sorted(segments, key=lambda segment: -segment.size)
        self.table = table_of(self.segments)
        self.rotation = rotation_for(state.dimension)
        self.stale_after = micros(state.policy.stale_after) or DEFAULT_STALE_AFTER
        self._caution = 1 << state.caution
        self._shards, self._is_large = spread(self.segments)
        self._live = None
        if len(live := [s for s in self.segments if not s.is_archive]) < len(self.segments):
            self._live = self.following(state, live)

    def for_reading(self, program: Program) -> View:
        """Without the archive, unless the program names it."""
        return self if self._live is None or programs.ARCHIVED in program else self._live

    def parts(self) -> list[View]:
        """The live index and then any archive. Their rows never share a segment."""
        if self._live is None:
            return [self]
        return [self._live, self.following(self.state, [s for s in self.segments if s.is_archive])]

    def following(self, state: TeamState, segments: Iterable[Segment]) -> View:
        return View(self.ledger, state, segments, self.analyzer, self.bygones)

    @property
    def live_rows(self) -> int:
        return sum(segment.live_rows for segment in self.segments)

    def search(
        self,
        vector: Floats,
        program: Program,
        decays: Reals,
        now: int,
        k: int,
        target: float,
        least_cosine: float = -np.inf,
    ) -> tuple[Records, bool]:
        """See `recalld_kernels.search.search`."""
        if self._caution > 1:
            target = 1 - (1 - target) / self._caution
        query = vector, np.frombuffer(program, np.uint8), decays, now, k, target, least_cosine
        if self._shards and (self._is_large or target == 1):
            return fan_out(self.table, self._shards, self.rotation, query)
        return search(self.table, self.rotation, *query)

    def count(self, program: Program) -> int:
        return count_rows(self.table, _once_each(program))

    def serials(self, program: Program, after: int = 0, limit: int | None = None) -> Integers:
        """The current versions that pass, by ordinal, of memories whose ordinal is past `after`."""
        steps = _once_each(program)
        ordinals, serials = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for index, segment in enumerate(self.segments):
            most = limit or segment.size
            order = segment.by_ordinal() if most < segment.size else _NO_ORDER
            if len(numbers := matching_rows(self.table, index, steps, after, most, order)):
                ordinals.append(segment.columns.rows["ordinal"][numbers])
                serials.append(segment.columns.rows["serial"][numbers])
        return np.concatenate(serials)[np.concatenate(ordinals).argsort()[:limit]]

    def latest(self, program: Program, limit: int) -> list[int]:
        """The last written of the current versions that pass, by serial."""
        serials = latest_serials(self.table, _once_each(program), limit)
        return sorted(serials.tolist())[-limit:]

    def serial_of_each(self, terms: programs.Range, program: Program, limit: int) -> list[int]:
        """A version that passes for each term in the range that has one, by term."""
        steps = _once_each(program)
        low, high = (np.frombuffer(end, np.uint8) for end in terms)
        found: dict[bytes, int] = {}
        for index, segment in enumerate(self.segments):
            numbers, rows = row_of_each_term(self.table, index, steps, low, high, limit).T
            columns = segment.columns
            starts, stops = columns.term_starts[numbers], columns.term_starts[numbers + 1]
            serials = columns.rows["serial"][rows].tolist()
            for start, stop, serial in zip(starts, stops, serials, strict=True):
                found[columns.terms[start:stop].tobytes()] = serial
        return [found[term] for term in sorted(found)[:limit]]

    def serials_by_ordinal(self, ordinals: Sequence[int]) -> dict[int, int]:
        """The current serial of each that has one."""
        found: dict[int, int] = {}
        for columns in (segment.columns for segment in self.segments if ordinals):
            numbers = np.flatnonzero(np.isin(columns.rows["ordinal"], ordinals))
            live = numbers[columns.live[numbers >> 5] >> (numbers & 31) & 1 == 1]
            found.update(columns.rows[live][["ordinal", "serial"]].tolist())
        return found

    def originals(self, rows: Records, *, or_any: bool = False) -> Floats:
        """[row, dimension]: each row's own vector. With `or_any`, a forgotten row gets a filler."""
        size = self.state.dimension * FLOAT.itemsize
        read = partial(self.ledger.surviving, "vectors") if or_any else self.ledger.vectors
        serials, parts, own = rows["serial"].tolist(), rows["part"].tolist(), []
        # A memory's vectors are stored together, so they are read once, and few memories at a time.
        for start in range(0, len(rows), _READ_AT_ONCE):
            some = slice(start, start + _READ_AT_ONCE)
            distinct = list(dict.fromkeys(serials[some]))
            stored = dict(zip(distinct, read(distinct), strict=True))
            own += [
                (stored[serial] or b"")[part * size : (part + 1) * size] or b"\1" * size
                for serial, part in zip(serials[some], parts[some], strict=True)
            ]
        return np.frombuffer(b"".join(own), FLOAT).reshape(len(rows), self.state.dimension)


def _once_each(program: Program) -> np.typing.NDArray[np.uint8]:
    return np.frombuffer(programs.all_of([program, programs.FIRST_PARTS]), np.uint8)
