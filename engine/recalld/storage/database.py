"""One RocksDB database: its settings, its errors, and the commit path."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, get_args

import rocksdict

from recalld.model.errors import CorruptionError, RecalldError, UnavailableError
from recalld.storage import folder, logs, witness

Family = Literal["default", "working", "episodic", "long_term", "archive", "vectors", "traces"]

_CACHE_BYTES = 256 << 20
_BLOCK_BYTES = 4096  # RocksDB's default.
_ARCHIVE_BLOCK_BYTES = 32 << 10
_FILE_BYTES = 16 << 20
_VECTOR_FILE_BYTES = 64 << 20  # They are most of a store, and the quickest to rewrite.
# The rest have LZ4. Floats do not compress, working claims are read most, and traces of sessions
# repeat themselves.
_COMPRESSION = {
    **dict.fromkeys(("vectors", "traces", "working"), rocksdict.DBCompressionType.none),
    **dict.fromkeys(("episodic", "archive"), rocksdict.DBCompressionType.zstd),
}
_UNCACHED = ("vectors", "traces", "archive")  # A pass over them would push the others out.
# Else a deleted file's blocks stay until the cache is full. 10,000 means always.
_DROP_DEAD_BLOCKS = {"uncache_aggressiveness": "10000"}
_UNLINK_POLLS = 500
_SIGNS_OF_DAMAGE = ("Corruption", "No such file or directory")
_PAST_EVERY_KEY = b"\xff" * 64


class Batch:
    """Puts and deletes that are applied together or not at all."""

    def __init__(self, handles: dict[Family, rocksdict.ColumnFamily]) -> None:
        self.raw = rocksdict.WriteBatch(raw_mode=True)
        self._handles = handles

    def put(self, family: Family, key: bytes, value: bytes) -> None:
        self.raw.put(key, value, self._handles[family])

    def delete(self, family: Family, key: bytes) -> None:
        self.raw.delete(key, self._handles[family])

    def delete_range(self, family: Family, low: bytes, high: bytes) -> None:
        self.raw.delete_range(low, high, self._handles[family])


class Database:
    def __init__(self, path: Path, *, create: bool) -> None:
        self._path = path
        if not create and not (path / "CURRENT").exists():
            raise CorruptionError(f'the database in "{path}" is missing. Restore it from a backup.')
        cache = rocksdict.Cache.new_hyper_clock_cache(_CACHE_BYTES, _BLOCK_BYTES)
        families: tuple[Family, ...] = get_args(Family)
        self._options = options = {str(family): _options(family, cache) for family in families}
        with self._failing():
            self._db = rocksdict.Rdict(str(path), options["default"], column_families=options)
        self._families = {family: self._db.get_column_family(family) for family in families}
        self._handles = {family: self._db.get_column_family_handle(family) for family in families}

        self._written = 0  # Batches in the log. Guarded by _write_lock.
        self.synced = 0  # Batches known to be on disk. Written under _sync_lock.
        self._write_lock = threading.Lock()
        self._sync_lock = threading.Lock()
        self._refusal = ""  # Why the last write failed, if it did. Guarded by _write_lock.
        try:
            with self._failing():
                for family in set(families).difference(_UNCACHED):
                    self._families[family].set_options(_DROP_DEAD_BLOCKS)
            links = [link for link, _ in self.scan("default", witness.LINKS)]
            self._link = witness.last_link(path, links)  # Guarded by _write_lock.
            self._witness = witness.Witness(path)
        except BaseException:
            with suppress(RecalldError):
                self._close_handles()
            raise

    def batch(self) -> Batch:
        return Batch(self._handles)

    def write(self, batch: Batch) -> int:
        """Apply the batch. It is durable once `sync` returns its ticket, or a later one."""
        # rocksdict holds the GIL during a synced write, but not during flush_wal.
        with self._write_lock:
            # After a write that was cut short the link is used again, which suits either fate.
            batch.put("default", witness.link_key(self._link + 1), b"")
            if self._link:
                batch.delete("default", witness.link_key(self._link))
            else:
                batch.put("default", witness.link_key(0), b"")
            try:
                self._db.write(batch.raw)
            except Exception as error:
                self._refusal = str(failure := self._failure(error))
                raise failure from error
            except BaseException:  # Interrupted, with the batch perhaps in the log.
                self._written += 1
                raise
            self._written += 1
            self._link, self._refusal = self._link + 1, ""
            return self._written

    def refusal(self) -> str:
        """Why writes are failing. Empty if they are not."""
        if self._refusal:
            with suppress(RecalldError):
                self.write(self.batch())
        return self._refusal

    def write_unlogged(self, batch: Batch) -> None:
        """For what a crash may lose. No fsync has to carry it."""
        unlogged = rocksdict.WriteOptions()
        unlogged.disable_wal = True  # type: ignore[method-assign,assignment]
        with self._failing():
            self._db.write(batch.raw, unlogged)

    def sync(self) -> int:
        """Make all that has been written durable, and return the last ticket that is.

        This is group commit: one fsync serves every writer that queued during the one before.
        """
        ticket = self._written
        if ticket > self.synced:
            with self._sync_lock:
                if ticket > self.synced:
                    covered, link = self._written, self._link
                    self._sync_log()
                    self.synced = covered
                    self._witness.note_durable(link)
        return self.synced

    def _sync_log(self) -> None:
        try:
            # RocksDB recovers from a write that found the disk full, unless it is asked to sync
            # meanwhile. Writers from just before that one still need their sync.
            if logs.is_nearly_full(self._path) or self._refusal:
                logs.sync_logs(self._path)
            else:
                self._db.flush_wal(True)
        except Exception as error:
            raise self._failure(error) from error

    def get(self, family: Family, keys: list[bytes]) -> list[bytes | None]:
        try:
            return self._families[family].get(keys)  # type: ignore[arg-type,return-value]
        except Exception as error:
            raise self._failure(error) from error

    def scan(
        self, family: Family, prefix: bytes, start: bytes = b""
    ) -> Iterator[tuple[bytes, bytes]]:
        """The keys under a prefix, without it, and their values, as of this call."""
        bounded = rocksdict.ReadOptions()  # Else it would step over every deleted key that follows.
        bounded.set_iterate_upper_bound(prefix + _PAST_EVERY_KEY)
        cursor = self._families[family].iter(bounded)
        cursor.seek(prefix + start)
        return self._rows(cursor, len(prefix), bounded)

    def write_table(self, family: Family, path: Path, rows: Iterable[tuple[bytes, bytes]]) -> None:
        """A file for `ingest`, of at least one row. The keys must rise."""
        writer = rocksdict.SstFileWriter(self._options[family])
        with self._failing():
            writer.open(str(path))
            for key, value in rows:
                writer[key] = value
            folder.sync(path)  # Else finish would write it all out, holding the GIL.
            writer.finish()

    def ingest(self, family: Family, paths: Sequence[Path]) -> None:
        """Take the files in, durably. They must be on this disk, and are gone afterwards."""
        moving = rocksdict.IngestExternalFileOptions()
        moving.set_move_files(True)
        with self._failing():
            for path in paths:  # Else the ingestion would, holding the GIL.
                folder.sync(path)
            self._families[family].ingest_external_file(list(map(str, paths)), moving)

    def start_flush(self) -> None:
        """Reads from tables are faster than from a large memtable, and a restart replays less."""
        with suppress(Exception):  # The log holds it all, and the next write reports any failure.
            for family in self._families.values():
                family.flush(False)

    def purge(self, low: bytes, high: bytes) -> None:
        """Return once no file holds anything that was deleted from the range."""
        to_the_bottom = rocksdict.CompactOptions()
        to_the_bottom.set_bottommost_level_compaction(rocksdict.BottommostLevelCompaction.force())
        with self._failing():
            earlier = [*self._path.glob("*.sst"), *logs.written_logs(self._path)]
            for family in self._families.values():  # A log stays until all of them are flushed.
                family.flush(True)
            for family in self._families.values():
                family.compact_range(low, high, to_the_bottom)
            live = {Path(file["name"]).name for file in self._db.live_files()}
        # The last reader of a replaced file deletes it.
        for _ in range(_UNLINK_POLLS):
            if not any(path.exists() for path in earlier if path.name not in live):
                return
            time.sleep(0.01)
        raise UnavailableError(f'replaced files in "{self._path}" are still being read.')

    def checkpoint(self, path: Path) -> None:
        """A database of its own, as of now, that shares its tables with this one."""
        with self._failing():
            for family in self._families.values():  # Else the checkpoint would, holding the GIL.
                family.flush(True)
            rocksdict.Checkpoint(self._db).create_checkpoint(str(path))

    def cache_size(self) -> tuple[int, int]:
        """The bytes of the blocks that are kept in RAM, and their budget."""
        return self._db.property_int_value("rocksdb.block-cache-usage") or 0, _CACHE_BYTES

    def close(self) -> None:
        self._witness.close()
        self._close_handles()

    def _close_handles(self) -> None:
        # RocksDB stays open until every handle on it is gone.
        self._handles.clear()
        try:
            for handle in (*self._families.values(), self._db):
                handle.close()
        except Exception as error:
            raise self._failure(error) from error
        finally:
            self._families.clear()
            del self._db

    def _rows(
        self, cursor: rocksdict.RdictIter, skipped: int, options: object
    ) -> Iterator[tuple[bytes, bytes]]:
        """The cursor points into its `options`, and does not keep them alive itself."""
        while cursor.valid():
            yield cursor.key()[skipped:], cursor.value()
            cursor.next()
        with self._failing():
            cursor.status()  # A damaged block looks like the end of the data until asked.

    @contextmanager
    def _failing(self) -> Iterator[None]:
        """Reads and commits spell this out, since entering it takes a microsecond."""
        try:
            yield
        except RecalldError:
            raise
        except Exception as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> RecalldError:
        # rocksdict raises bare exceptions, with RocksDB's status as their text.
        if any(sign in str(error) for sign in _SIGNS_OF_DAMAGE):
            return CorruptionError(f'the database in "{self._path}" is damaged: {error}')
        return UnavailableError(f'the database in "{self._path}" failed: {error}')


def _options(family: Family, cache: rocksdict.Cache) -> rocksdict.Options:
    options = rocksdict.Options(raw_mode=True)  # The default mode unpickles what it reads.
    options.create_if_missing(True)
    options.create_missing_column_families(True)
    # The default opens a damaged log silently, without the writes after the damage.
    options.set_wal_recovery_mode(rocksdict.DBRecoveryMode.tolerate_corrupted_tail_records())
    options.set_max_total_wal_size(256 << 20)  # Bounds the replay after a crash.
    options.set_max_write_buffer_number(4)  # A stalled write would hold the GIL.
    options.set_max_open_files(512)
    options.set_keep_log_file_num(2)
    # A new file may have keys of two teams, and span all the teams between them. These limits have
    # it cut in two, so that a purge of one team does not rewrite the others.
    file_bytes = _VECTOR_FILE_BYTES if family == "vectors" else _FILE_BYTES
    options.set_target_file_size_base(file_bytes)
    options.set_max_bytes_for_level_base(2 * file_bytes)
    options.set_max_compaction_bytes(2 * file_bytes)

    table = rocksdict.BlockBasedOptions()
    if family not in ("vectors", "traces"):  # Those are asked only for keys that they hold.
        table.set_bloom_filter(10, False)
    if family == "traces":
        options.set_write_buffer_size(16 << 20)
    options.set_compression_type(_COMPRESSION.get(family, rocksdict.DBCompressionType.lz4)())
    if family in _UNCACHED:
        table.disable_cache()
    else:
        table.set_block_cache(cache)
        table.set_block_restart_interval(2)
    if family == "archive":
        table.set_block_size(_ARCHIVE_BLOCK_BYTES)
    options.set_block_based_table_factory(table)
    return options
