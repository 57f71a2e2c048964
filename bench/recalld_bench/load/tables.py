"""A report's words and tables, for the terminal and the page alike."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recalld_bench.load.compare import Comparison
from recalld_bench.load.findings import Latency, Report, Run, Trial
from recalld_bench.load.units import show_bytes, show_ms

# How a cell that holds just this word is coloured.
TONES = {
    "met": "good",
    "improvement": "good",
    "missed": "bad",
    "regression": "bad",
    "extrapolated": "doubtful",
    "estimated": "doubtful",
    "within noise": "doubtful",
}

_SHOWN = ("p50", "p95", "p99", "p99.9", "max")
_BRIEF = _SHOWN[:3]
_LIMITED, _UNKNOWN = "*", "-"


class Table(NamedTuple):
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    prose: Sequence[int] = (0,)  # The columns that hold words, and not figures.
    is_detail: bool = False  # The page puts it after the plots.


def headline(report: Report) -> str:
    trial, capacity = report.runs[-1].trial, report.capacity
    if capacity and not capacity.rate:
        return f"No rate holds the SLO, down to {trial.rate:,g} requests a second."
    if capacity:
        bound = "At least" if capacity.is_lower_bound else "Up to"
        beyond = f"{capacity.missed_at:,g} did not" if capacity.missed_at else "No more were tried"
        return f"{bound} {capacity.rate:,g} requests a second hold the SLO. {beyond}."
    if len(report.runs) > 1:
        return f"Each step adds one thing, at {trial.rate:,g} requests a second."
    if not (latency := trial.reads or trial.writes):
        return f"At {trial.rate:,g} requests a second, every request failed."
    p95, p99 = (show_ms(latency.ms(each)) for each in ("p95", "p99"))
    recall = f", with a recall of {_recall(trial)}" if trial.recall else ""
    failed = f" {trial.failures:,} of {trial.requests:,} failed." if trial.failures else ""
    figures = f"p95 is {p95} ms and p99 is {p99} ms{recall}"
    return f"At {trial.rate:,g} requests a second, {figures}.{failed}"


def warnings(report: Report) -> Iterator[str]:
    for run in report.runs:
        step, trial = f"{run.name}: " if len(report.runs) > 1 else "", run.trial
        yield from (step + warning for warning in trial.warnings)
        if trial.timeouts:
            yield f"{step}{trial.timeouts:,} of {trial.requests:,} requests timed out."
        yield from (f"{step}{count:,} failed with {why}" for why, count in trial.errors.items())
    if report.capacity and report.capacity.is_lower_bound and report.capacity.missed_at:
        yield "The generator was a limit at the rate that missed, so the server may hold more."


def report_tables(report: Report) -> Iterator[Table]:
    run = report.runs[0]
    if report.checks:
        rows = [(c.objective, c.measured, "met" if c.met else "missed") for c in report.checks]
        yield Table("SLO", ("objective", "measured", "verdict"), rows)
    yield _steps(report.runs) if len(report.runs) > 1 else _latencies(run.trial)
    if fleet := report.fleet:
        figures = [(each.name, each.value, each.basis, each.how) for each in fleet.figures]
        yield Table("Fleet", ("", "total", "basis", "from"), figures, fleet.caveats, (0, 2, 3))
    if trials := run.by_rate:
        yield curve("By load", "rate", [f"{each.rate:,g}" for each in trials], trials)
    if trials := run.by_recall_target:
        title = f"By recall target at {trials[0].rate:,g} requests a second"
        yield curve(title, "target", [f"{each.recall_target:g}" for each in trials], trials)
    if len(report.runs) == 1:
        yield _footprint(run)


def comparison_table(comparison: Comparison) -> Table:
    rows = [
        (c.name, c.before, c.after, "" if c.ratio is None else f"{c.ratio - 1:+.0%}", c.verdict)
        for c in comparison.changes
    ]
    return Table("Comparison", ("", "before", "after", "change", "verdict"), rows, prose=(0, 4))


def _latencies(trial: Trial) -> Table:
    rows = [
        (kind, f"{latency.count:,}", *_milliseconds(latency, _SHOWN), recall)
        for kind, latency, recall in (
            ("reads", trial.reads, _recall(trial)),
            ("writes", trial.writes, _UNKNOWN),
        )
        if latency
    ]
    note = (
        f"Answered: {trial.answered_rate:,.0f} a second. Errors: {sum(trial.errors.values()):,}. "
        f"Timeouts: {trial.timeouts:,}. The generator used {trial.generator_processor_share:.0%} "
        f"of a core, and its lag's p99 was {show_ms(trial.generator_lag_p99_ms)} ms."
    )
    title = f"Latency in ms, at {trial.rate:,g} requests a second for {trial.duration:g} s"
    return Table(title, ("", "count", *_SHOWN, "recall"), rows, [note])


def _steps(runs: Sequence[Run]) -> Table:
    rows = [
        (
            run.name,
            *_milliseconds(run.trial.reads or run.trial.writes, _BRIEF),
            _recall(run.trial),
            show_bytes(run.footprint.code_bytes),
            show_bytes(run.footprint.index_bytes),
        )
        for run in runs
    ]
    return Table("Latency in ms, and bytes", ("", *_BRIEF, "recall", "codes", "index"), rows)


def curve(title: str, varied: str, labels: Sequence[str], trials: Sequence[Trial]) -> Table:
    rows = [
        (
            label + _LIMITED * trial.generator_is_limit,
            f"{trial.answered_rate:,.0f}",
            *_milliseconds(trial.reads or trial.writes, _BRIEF),
            _recall(trial),
            f"{trial.failures:,}",
        )
        for label, trial in zip(labels, trials, strict=True)
    ]
    limited = any(trial.generator_is_limit for trial in trials)
    notes = [f"{_LIMITED} The generator was itself a limit."] if limited else []
    headers = (varied, "answered/s", *_BRIEF, "recall", "failed")
    return Table(f"{title}, in ms", headers, rows, notes, is_detail=True)


def _footprint(run: Run) -> Table:
    held, first = run.footprint, run.footprint.first_recall_p50_ms
    sizes = {"index": held.index_bytes, "disk": held.disk_bytes, "resident": held.resident_bytes}
    cells = {
        "teams": f"{held.stores:,}",
        "memories": f"{held.memories:,}",
        **{name: show_bytes(size) for name, size in sizes.items() if size},
        **({"cold recall": f"{show_ms(first)} ms"} if first else {}),
    }
    return Table("Data", list(cells), [list(cells.values())], [run.data], prose=(), is_detail=True)


def _milliseconds(latency: Latency | None, percentiles: Sequence[str]) -> list[str]:
    return [show_ms(latency.ms(each)) if latency else _UNKNOWN for each in percentiles]


def _recall(trial: Trial) -> str:
    return f"{trial.recall.mean:.3f}" if trial.recall else _UNKNOWN
