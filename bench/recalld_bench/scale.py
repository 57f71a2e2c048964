"""How recalld alone holds up as a team grows tenfold: latency, bulk load, restart and memory."""

import multiprocessing
import os
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from datetime import datetime
from itertools import cycle, takewhile
from pathlib import Path

import pyarrow as pa

import recalld
from recalld.server.process import spawn
from recalld_bench.contender import Setting, scratch_folder, seconds_taken
from recalld_bench.contenders.recalld_engine import (
    TEAM,
    arrow_table,
    default_setting,
    load_and_index,
)
from recalld_bench.corpus import Corpus
from recalld_bench.measure import Entrant, Latency, Measurement, heap_frozen, measure, time_searches
from recalld_bench.mixture import draw_like, tenth_neighbour_cosine
from recalld_bench.results import ScaleResult
from recalld_bench.workload import Kind, Workload, make_workload

_SMALL_TEAM = "bench-small"
_IDLE_PASSES = 10


def run_scale(
    corpus: Corpus, row_count: int, present: datetime, announce: Callable[[str], None]
) -> ScaleResult:
    announce("Drawing rows and finding the exact answers")
    drawn = replace(corpus, vectors=draw_like(corpus.vectors, row_count))
    small = make_workload(drawn, row_count // 10, present)
    large = make_workload(drawn, row_count, present)
    with scratch_folder() as folder, heap_frozen():
        data, rest = Path(folder, "data"), Path(folder, "rest.arrow")
        _write_table(arrow_table(large.rows).slice(len(small.rows)), rest)

        with spawn(data) as server, recalld.connect(server.address) as db:
            announce("Loading the first tenth")
            load_and_index(db.team(TEAM), arrow_table(small.rows))
            decayed = default_setting(db.team(TEAM), Kind.DECAYED)
            idle_before = _idle_latency(decayed, large)
            announce("Recalling while another process loads the rest")
            during, load_seconds = _latency_during_load(decayed, large, server.address, rest)
            idle_after = _idle_latency(decayed, large)
            peak_resident_bytes = _peak_resident_bytes(server.pid)

        announce("Restarting")
        restart_seconds = _seconds_to_first_recall(data, large)
        announce("Timing both sizes")
        small_searches, large_searches = _time_both_sizes(data, small, large)

    return ScaleResult(
        rows=len(large.rows),
        small_rows=len(small.rows),
        data=_describe_data(corpus, drawn),
        small=small_searches,
        large=large_searches,
        idle_before_load=idle_before,
        during_load=during,
        idle_after_load=idle_after,
        load_seconds=load_seconds,
        restart_seconds=restart_seconds,
        peak_resident_bytes=peak_resident_bytes,
    )


def _write_table(table: pa.Table, path: Path) -> None:
    # Unwritten pages would otherwise compete with the server's fsyncs during the load.
    with path.open("wb") as file:
        with pa.ipc.new_file(file, table.schema) as writer:
            writer.write_table(table)
        file.flush()
        os.fsync(file.fileno())


def _idle_latency(setting: Setting, workload: Workload) -> Latency:
    time_searches(setting, workload.tuning.queries)
    return Latency.of(time_searches(setting, workload.measured.queries * _IDLE_PASSES))


def _latency_during_load(
    setting: Setting, workload: Workload, address: str, table_file: Path
) -> tuple[Latency, float]:
    """Recall without a pause until the rows are loaded and indexed. Also gives the load's time."""
    # Neither gRPC nor FAISS survives a fork.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as loader:
        # The loader starts and imports this module before the first search is timed.
        loader.submit(_do_nothing).result()
        load = loader.submit(_load_file, address, table_file)
        queries = takewhile(lambda _: not load.done(), cycle(workload.measured.queries))
        seconds = time_searches(setting, queries)
        load_seconds = load.result()
    return Latency.of(seconds), load_seconds


def _do_nothing() -> None:
    pass


def _load_file(address: str, table_file: Path) -> float:
    with pa.memory_map(str(table_file)) as source, recalld.connect(address) as db:
        table = pa.ipc.open_file(source).read_all()
        return seconds_taken(lambda: load_and_index(db.team(TEAM), table))


def _peak_resident_bytes(pid: int) -> int | None:
    status = Path(f"/proc/{pid}/status")
    peak = re.search(r"VmHWM:\s*(\d+) kB", status.read_text()) if status.exists() else None
    return int(peak[1]) * 1024 if peak else None


def _seconds_to_first_recall(data: Path, workload: Workload) -> float:
    start = time.perf_counter()
    with spawn(data) as server, recalld.connect(server.address) as db:
        answer = default_setting(db.team(TEAM), Kind.DECAYED).search(workload.tuning.queries[0])
        if not answer.texts:
            raise AssertionError("the restarted server recalled nothing")
        return time.perf_counter() - start


def _time_both_sizes(
    data: Path, small: Workload, large: Workload
) -> tuple[dict[Kind, Measurement], dict[Kind, Measurement]]:
    """Embedded, because gRPC's fixed cost would hide part of the growth."""
    workloads = {_SMALL_TEAM: small, TEAM: large}
    with recalld.open(data) as db:
        load_and_index(db.team(_SMALL_TEAM), arrow_table(small.rows))
        measured = measure(
            {
                (team, kind): Entrant(default_setting(db.team(team), kind), kind, workload)
                for team, workload in workloads.items()
                for kind in Kind
            }
        )
    return (
        {kind: measured[_SMALL_TEAM, kind] for kind in Kind},
        {kind: measured[TEAM, kind] for kind in Kind},
    )


def _describe_data(real: Corpus, drawn: Corpus) -> str:
    count = min(len(real.vectors), len(drawn.vectors))
    real_cosine, drawn_cosine = (
        tenth_neighbour_cosine(corpus.vectors[:count], real.measured_queries)
        for corpus in (real, drawn)
    )
    return (
        "The vectors of both sizes are drawn from a mixture fitted to WordNet's; the queries are "
        f"real. Among {count:,} rows, a query's tenth neighbour has cosine {drawn_cosine:.3f} "
        f"(real rows: {real_cosine:.3f}). Drawn rows cluster more neatly than real ones, so "
        "compare the two sizes with each other, not with the peer benchmark."
    )
