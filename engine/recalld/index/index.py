"""A team's index: the current view, and the two ways in which it is replaced.

`apply` follows the ledger, and `merge` builds segments aside and swaps them in.
"""

import shutil
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from recalld.index import columns, files, merging
from recalld.index.sealing import seal
from recalld.index.segment import Segment
from recalld.index.tail import folded, read_into_tail, tail_segments
from recalld.index.view import View
from recalld.model.change import Change
from recalld.storage.ledger import Ledger
from recalld.text.words import analyzer_for
from recalld.v1.storage_pb2 import TeamState
from recalld_kernels.layout import ROW, Floats, Records

_WORTH_A_FILE = 64  # Fewer rows are indexed in the time that a file takes to open.


class _NeedlessError(Exception):
    """Ends a merge that nobody needs any more."""


class Index:
    def __init__(self, ledger: Ledger, state: TeamState, folder: Path) -> None:
        analyzer = analyzer_for(state.policy.language)
        self._folder = folder
        self._view_lock = threading.Lock()  # Held to replace `view` or `_merging`.
        self._merge_lock = threading.Lock()  # Held through a merge.
        self._merging: set[int] = set()  # The keys of its sources, which must stay in the view.
        self._closed = False
        self.rows_sealed = 0  # About how far the merge under way has come.

        segments = []
        stored, self.damaged_files = files.load(folder, analyzer.language)
        for segment in stored:
            # After a restore of an older database, those serials will mean other memories.
            if segment.columns.rows["serial"][segment.columns.by_serial[-1]] > state.last_serial:
                _delete_files([segment])
            else:
                segments.append(segment)
        self.view = View(ledger, state, segments, analyzer)
        self.was_stored = not self.reconcile(state)  # Its files held nearly every row.

    def apply(self, changes: Sequence[Change]) -> None:
        """Show durable changes to readers, all at once. Those already shown are skipped."""
        with self._view_lock:
            view = self.view
            changes = [change for change in changes if change.state.sequence > view.state.sequence]
            if not changes:
                return
            state, segments = changes[-1].state, view.segments
            if versions := [version for change in changes for version in change.shown]:
                segments = [*segments, *tail_segments(view, state, versions)]
            if retired := [serial for change in changes for serial in change.retired]:
                serials = np.array(retired)
                segments = [segment.without(serials) for segment in segments]
            view.bygones.note(key for change in changes for key in change.entries)
            self._show(state, segments)

    def reconcile(self, state: TeamState) -> bool:
        """Match the ledger, from any mix of segments, and return whether that took real work.

        Unless no write is under way, it may raise MissingVersionError, or be a little ahead.
        """
        with self._view_lock:
            view = self.view
            view.bygones.clear()
            unindexed = view.ledger.current_serials()
            unindexed = unindexed[unindexed <= state.last_serial]  # A standby index lags.
            segments = []
            for segment in view.segments:
                segments.append(kept := segment.with_only(unindexed))
                indexed = kept.columns.rows["serial"][kept.is_live()]
                unindexed = unindexed[~np.isin(unindexed, indexed)]
            self._show(state, [*segments, *read_into_tail(view, state, unindexed.tolist())])
            return len(unindexed) >= _WORTH_A_FILE

    def merge(self, pace: merging.Pace) -> bool:
        """Do the next merge that is due at this pace. Return whether there was one."""
        with self._merge_lock:
            return self._rebuild(lambda view: merging.next_merge(view, pace))

    def shed_retired(self) -> bool:
        """Rebuild each segment that holds a retired row. Return False if closed before the end."""
        self.view.bygones.clear()
        with self._merge_lock:
            # Holding them keeps their keys from being given to others.
            worn = {s.key: s for s in self.view.segments if s.live_rows < s.size}
            while self._rebuild(lambda view: [s for s in view.segments if s.key in worn][:1]):
                pass
            return not self._closed

    def close(self) -> None:
        """Stop merging. Returns once no merge reads the ledger."""
        self._closed = True
        with self._merge_lock:
            pass

    @property
    def is_merging(self) -> bool:
        return self._merge_lock.locked()

    def save_tail(self) -> None:
        """Spare the next opening from indexing these rows again. It must be closed."""
        write_tail(self.view, self._folder)

    def delete(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _rebuild(self, choose: Callable[[View], list[Segment]]) -> bool:
        """Needs the merge lock."""
        with self._view_lock:
            view = self.view
            sources = [] if self._closed else choose(view)
            self._merging = {source.key for source in sources}
        built: list[Segment] = []
        try:
            if sources:
                built.extend(self._seal(view, sources))  # It keeps those before a failure.
                self._swap(sources, built)
        except _NeedlessError:
            return not self._closed
        finally:
            self._merging, self.rows_sealed = set(), 0
            # No erasure would find the files of a merge that ended part of the way.
            in_use = {segment.path for segment in self.view.segments}
            _delete_files(segment for segment in built if segment.path not in in_use)
        return bool(sources)

    def _show(self, state: TeamState, segments: list[Segment]) -> None:
        fixed = [s for s in segments if s.key in self._merging or (s.shard and s.live_rows)]
        shown = fixed + folded([s for s in segments if s.live_rows and s not in fixed])
        self.view = self.view.following(state, shown)
        _delete_files(segment for segment in segments if segment not in shown)

    def _seal(self, view: View, sources: list[Segment]) -> Iterable[Segment]:
        dimension, shards = view.state.dimension, merging.shard_count(view)

        def read_vectors(rows: Records) -> Floats:
            if self._closed or merging.shard_count(self.view) != shards:
                raise _NeedlessError
            self.rows_sealed += len(rows)
            return view.originals(rows, or_any=True)  # Those forgotten are retired at the swap.

        live = np.concatenate([source.is_live() for source in sources])
        shard_of_row = columns.rows_of(sources).view(ROW)["ordinal"] % shards
        for shard in np.unique(shard_of_row[live]).tolist():
            chosen = live & (shard_of_row == shard)
            width = merging.mean_width(view, sources[0].is_archive)
            sealed = seal(sources, chosen, read_vectors, dimension, width)
            yield files.save(self._folder, view.analyzer.language, sealed, (shard, shards))

    def _swap(self, sources: list[Segment], built: list[Segment]) -> None:
        with self._view_lock:
            latest = {segment.key: segment for segment in self.view.segments}
            retired = [
                source.columns.rows["serial"][source.is_live() & ~latest.pop(source.key).is_live()]
                for source in sources
            ]
            built = [segment.without(np.concatenate(retired)) for segment in built]
            self._show(self.view.state, [*latest.values(), *built])
        reused = {segment.path for segment in built}  # The same rows make the same file.
        _delete_files(source for source in sources if source.path not in reused)


def write_tail(view: View, folder: Path) -> None:
    """Files for the rows that have none."""
    for part in view.parts():
        unsaved = [segment for segment in part.segments if not segment.path]
        if sum(segment.live_rows for segment in unsaved) >= _WORTH_A_FILE:
            files.write(folder, view.analyzer.language, columns.concatenated(unsaved).columns)


def _delete_files(segments: Iterable[Segment]) -> None:
    """Readers of older views keep their mappings."""
    for segment in segments:
        if segment.path:
            segment.path.unlink(missing_ok=True)
