"""Prints results, as tables or as JSON."""

import json
from dataclasses import asdict, astuple
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from recalld_bench.aging.results import AgingResult
from recalld_bench.measure import Latency, Measurement
from recalld_bench.results import HybridResult, PeersResult, QualityResult, ScaleResult
from recalld_bench.roster import LANCEDB_HNSW, LANCEDB_RABITQ
from recalld_bench.targets import Target
from recalld_bench.workload import RECALL_TARGET, K, Kind, Traffic

_VERDICT_STYLES = {"met": "green", "missed": "red", "recall too low": "red", "not measured": "dim"}


def as_json(
    result: PeersResult | ScaleResult | HybridResult | AgingResult, targets: list[Target]
) -> str:
    return json.dumps({**asdict(result), "targets": [asdict(each) for each in targets]}, indent=2)


def save_peers(folder: Path, result: PeersResult, targets: list[Target]) -> None:
    from recalld_bench.peers_plot import save_plot  # Matplotlib is slow to import.

    (folder / "peers.json").write_text(as_json(result, targets) + "\n")
    if result.contenders:
        save_plot(result, folder / "peers.svg")


def quality_as_json(results: list[QualityResult]) -> str:
    return json.dumps(list(map(asdict, results)), indent=2)


def print_peers(console: Console, result: PeersResult, targets: list[Target]) -> None:
    for kind in Kind:
        title = f"{kind.capitalize()} top {K} of {result.rows:,} rows"
        table = figures_table(title, "p50 ms", "p99 ms", "recall")
        table.add_column("setting", overflow="fold")
        for name, search in result.searches(kind).items():
            table.add_row(name, *_measurement_cells(search), search.setting)
        console.print(table)

    for traffic in filter(result.rates, Traffic):
        table = figures_table(traffic.description.capitalize(), "a second", "recall")
        table.add_column("setting", overflow="fold")
        for name, rate in result.rates(traffic).items():
            table.add_row(name, f"{rate.per_second:,.0f}", _recall_cell(rate.recall), rate.setting)
        console.print(table)

    loads = figures_table("Load and index", "seconds")
    for name, seconds in result.load_seconds().items():
        loads.add_row(name, f"{seconds:.2f}")
    console.print(loads)

    if size := result.index_size():
        console.print(
            f"recalld's index takes {size.codes:.0f} bytes a vector for codes, and "
            f"{size.all_columns:.0f} with every column. Float32 takes {size.float32}."
        )
    console.print("A bare index returns ids only and is not durable. The others return texts.")
    if result.contenders.keys() & {LANCEDB_HNSW, LANCEDB_RABITQ}:
        console.print("LanceDB does not sync its load to disk.")
    console.print()
    print_targets(console, targets)
    for name, reason in result.skipped.items():
        console.print(f"Skipped {name}: {reason}", style="yellow", markup=False)


def print_scale(console: Console, result: ScaleResult, targets: list[Target]) -> None:
    sizes = figures_table(f"Top {K}, embedded", "rows", "p50 ms", "p99 ms", "recall")
    for kind in Kind:
        sizes.add_row(kind, f"{result.small_rows:,}", *_measurement_cells(result.small[kind]))
        sizes.add_row("", f"{result.rows:,}", *_measurement_cells(result.large[kind]))
    console.print(sizes)

    load = figures_table(f"Decayed top {K}, gRPC", "p50 ms", "p99 ms")
    load.add_row("idle before the load", *_latency_cells(result.idle_before_load))
    load.add_row("during the load", *_latency_cells(result.during_load))
    load.add_row("idle after the load", *_latency_cells(result.idle_after_load))
    console.print(load)

    added = result.rows - result.small_rows
    console.print(f"Loading and indexing {added:,} more rows took {result.load_seconds:.1f} s.")
    if result.peak_resident_bytes is not None:
        console.print(f"The server peaked at {result.peak_resident_bytes / 1e6:,.0f} MB resident.")
    console.print(f"{result.data}\n")
    print_targets(console, targets)


def print_hybrid(console: Console, result: HybridResult, targets: list[Target]) -> None:
    table = figures_table(
        f"Top {K} of {result.rows:,} rows for a text, embedded", "p50 ms", "p99 ms"
    )
    table.add_row("hybrid, without embedding", *_latency_cells(result.hybrid))
    table.add_row("keyword", *_latency_cells(result.keyword))
    table.add_row("embedding the query", *_latency_cells(result.embedding))
    table.add_row("embedding, then hybrid", *_latency_cells(result.together))
    table.add_row("repeated under writes, cached", *_latency_cells(result.repeated))
    table.add_row("repeated under writes, cache=False", *_latency_cells(result.repeated_uncached))
    console.print(table)
    print_targets(console, targets, "Targets")


def print_quality(console: Console, result: QualityResult) -> None:
    console.print(Text(result.file, "bold"), soft_wrap=True)
    console.print(
        f"Stores: {result.stores:,}. Memories: {result.memories:,}. "
        f"Blank memories skipped: {result.blank_memories:,}."
    )
    if result.ignored_fields:
        console.print(Text(f"Unknown fields ignored: {', '.join(result.ignored_fields)}", "yellow"))
    title = f"Evidence found @{result.k}, by {result.unit}, in percent"
    table = figures_table(title, "questions", "mode", "recall", "any", "all")
    for name, scoring in [("overall", result.overall), *result.categories.items()]:
        heading = [Text(name), Text(f"{scoring.questions:,}")]
        for mode, scores in scoring.modes.items():
            table.add_row(*heading, mode, *(f"{score:.1f}" for score in astuple(scores)))
            heading = [Text(), Text()]
    console.print(table)


def print_aging(console: Console, result: AgingResult, targets: list[Target]) -> None:
    for day, milestone in result.days.items():
        title = (
            f"Day {day}: {milestone.later_asked:,} memories are later asked for, "
            f"{milestone.vital_later_asked:,} of them vital"
        )
        table = figures_table(title, "live", "recall %", "kept %", "vital kept %", "p95 ms")
        for name, own in milestone.policies.items():
            shares = map(_percent_cell, (own.recall, own.kept, own.vital_kept))
            table.add_row(name, f"{own.live:,}", *shares, f"{own.p95_ms:.3f}")
        table.add_row("knowing the demand", "", "", _percent_cell(milestone.kept_knowing_demand))
        console.print(table)

    table = figures_table(
        "Queries that find their topic, in percent", "anchored", "other old", "new"
    )
    for name, routing in result.consolidation.items():
        table.add_row(name, *map(_percent_cell, astuple(routing)))
    console.print(table)

    table = figures_table(
        "Checkpoints, without vectors", "bytes", "% under plain", "% under zstd alone"
    )
    for name, sizes in result.checkpoints.items():
        saved = map(sizes.saved_against, (sizes.plain, sizes.zstd_alone))
        table.add_row(name, f"{sizes.stored:,}", *map(_percent_cell, saved))
    if result.checkpoints:
        console.print(table)
    print_targets(console, targets, "Targets")


def _percent_cell(share: float | None) -> str:
    return "" if share is None else f"{share:.1f}"


def print_targets(
    console: Console,
    targets: list[Target],
    title: str = f"Targets, at recall {RECALL_TARGET} or more",
) -> None:
    table = figures_table(title, "target", "measured", "verdict")
    for target in targets:
        table.add_row(
            target.name,
            f"{target.bound} {target.goal:g}",
            "" if target.measured is None else f"{target.measured:.2f}",
            f"[{_VERDICT_STYLES[target.verdict]}]{target.verdict}",
        )
    console.print(table)


def figures_table(title: str, *figures: str) -> Table:
    columns = [Column(header, justify="right", no_wrap=True) for header in figures]
    return Table("", *columns, title=title, title_justify="left", box=box.SIMPLE_HEAD)


def _latency_cells(latency: Latency) -> list[str]:
    return [f"{latency.p50_ms:.3f}", f"{latency.p99_ms:.3f}"]


def _measurement_cells(search: Measurement) -> list[str]:
    return [*_latency_cells(search), _recall_cell(search.recall)]


def _recall_cell(recall: float | None) -> str:
    if recall is None:
        return ""
    return f"{'[red]' if recall < RECALL_TARGET else ''}{recall:.3f}"
