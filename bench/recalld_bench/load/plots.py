"""A report's plots, as SVG. None holds a user's text."""

import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, groupby
from statistics import median
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from hdrh.histogram import HdrHistogram
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from recalld_bench.load.findings import Latency, Report, Trial

# Okabe and Ito's, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")
_MARKERS = {"p50": "o", "p95": "s", "p99": "^"}
_GREY, _RED = "#57606a", "#c0392b"
_STYLE: Any = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8c959f",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ec",
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "legend.frameon": False,
}


class Plot(NamedTuple):
    title: str
    caption: str
    svg: bytes


def draw_plots(report: Report, limits_ms: Mapping[str, float]) -> list[Plot]:
    with matplotlib.rc_context(_STYLE):
        return list(_plots(report, limits_ms))


def _plots(report: Report, limits_ms: Mapping[str, float]) -> Iterator[Plot]:
    run = report.runs[0]
    named = {"reads": run.trial.reads, "writes": run.trial.writes}
    if len(report.runs) > 1:
        named = {each.name: each.trial.reads or each.trial.writes for each in report.runs}
    if latencies := {name: latency for name, latency in named.items() if latency}:
        yield Plot(
            "Latency by percentile",
            f"At {run.trial.rate:,g} requests a second, from when each was due to be sent.",
            _svg(_by_percentile(latencies), limits_ms),
        )
    if timed := [(t, latency) for t in run.by_rate if (latency := t.reads or t.writes)]:
        yield Plot(
            "Latency against load",
            f"Of {'reads' if run.trial.reads else 'writes'}. A bar spans the trials at one rate. "
            "At a hollow mark, the generator was itself a limit.",
            _svg(_by_load(timed, report.capacity.rate if report.capacity else 0), limits_ms),
        )
    if any(trial.recall for trial in run.by_recall_target):
        yield Plot(
            "Recall against speed",
            f"At {run.by_recall_target[0].rate:,g} requests a second. Each mark is a "
            "recall_target, and its bars show its noise. Up and to the left is better.",
            _svg(_by_recall(run.by_recall_target), {}),
        )


def _by_percentile(latencies: Mapping[str, Latency]) -> Axes:
    """The horizontal axis is 1 / (1 - quantile), which gives each further nine the same room."""
    axes = _axes("percentile", "latency, ms")
    for (name, latency), colour in zip(latencies.items(), _COLOURS, strict=False):
        rarities = np.geomspace(1, max(2, latency.count), 200)
        ranks = [*(100 - 100 / rarities[:-1]).tolist(), 100]
        values = HdrHistogram.decode(latency.histogram).get_percentile_to_value_dict(ranks)
        axes.plot(rarities, [values[rank] / 1000 for rank in ranks], color=colour, label=name)
    most = max(2, *(latency.count for latency in latencies.values()))
    ticks = [tick for tick in (1, 2, 10, 20, 100, 1e3, 1e4, 1e5, 1e6) if tick <= most]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{100 - 100 / tick:g}%" for tick in ticks])
    axes.set_xticks([], minor=True)
    axes.set_xlim(1, most * 1.1)
    axes.set_yscale("log")
    return axes


def _by_load(timed: Sequence[tuple[Trial, Latency]], capacity: float) -> Axes:
    axes = _axes("requests a second, offered", "latency, ms")
    groups = [list(group) for _, group in groupby(timed, lambda pair: pair[0].rate)]
    rates = [group[0][0].rate for group in groups]
    for (name, marker), colour in zip(_MARKERS.items(), _COLOURS, strict=False):
        values = [[latency.ms(name) for _, latency in group] for group in groups]
        medians = list(map(median, values))
        axes.vlines(rates, list(map(min, values)), list(map(max, values)), colour, alpha=0.35)
        axes.plot(rates, medians, color=colour, marker=marker, label=name)
        for rate, ms, group in zip(rates, medians, groups, strict=True):
            if any(trial.generator_is_limit for trial, _ in group):
                axes.plot(rate, ms, marker, color=colour, markerfacecolor="white")
    if capacity:
        axes.axvline(capacity, color=_GREY, linestyle=":", label=f"capacity, {capacity:,g}/s")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(FuncFormatter(_plain))
    axes.set_yscale("log")
    return axes


def _by_recall(trials: Sequence[Trial]) -> Axes:
    axes = _axes("median latency of reads, ms", "recall")
    graded = [(t.recall_target, t.reads, t.recall) for t in trials if t.reads and t.recall]
    # Marks often lie close together, so a legend names them: labels beside them would collide.
    shades = matplotlib.colormaps["viridis"](np.linspace(0.85, 0, len(graded)))
    for (target, reads, recall), shade, marker in zip(graded, shades, "osD^v", strict=False):
        quartiles = np.percentile(reads.percentiles["p50"].windows_ms, [25, 75])
        axes.errorbar(
            reads.ms("p50"),
            recall.mean,
            2 * recall.standard_error,
            (quartiles[1] - quartiles[0]) / 2,
            fmt=marker,
            color=shade,
            markersize=7,
            elinewidth=1,
            label="exact" if target == 1 else f"target {target:g}",
        )
    times = [reads.ms("p50") for _, reads, _ in graded]
    axes.plot(times, [recall.mean for *_, recall in graded], color="#c5ccd3", zorder=1)
    axes.set_xlim(0, axes.get_xlim()[1] * 1.05)
    lowest = min(0.95, axes.get_ylim()[0])
    axes.set_ylim(lowest, 1 + (1 - lowest) / 20)
    return axes


def _axes(horizontal: str, vertical: str) -> Axes:
    axes = Figure(figsize=(8.4, 3.6), layout="constrained").add_subplot()
    axes.set(xlabel=horizontal, ylabel=vertical)
    return axes


def _svg(axes: Axes, limits_ms: Mapping[str, float]) -> bytes:
    for (name, limit), dashes in zip(limits_ms.items(), cycle(("--", "-.", ":"))):
        axes.axhline(limit, color=_RED, linestyle=dashes, linewidth=1.1, label=f"SLO for {name}")
    if axes.get_yscale() == "log":
        low, high = axes.get_ylim()
        axes.set_ylim(low / 1.2, max(high * 1.2, low * 5))  # Wide enough for several ticks.
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < low * 2_000 else (1,)))
        axes.yaxis.set_major_formatter(FuncFormatter(_plain))
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=5, columnspacing=1.4)
    figure, svg = axes.get_figure(root=True), io.BytesIO()
    assert figure
    figure.savefig(svg, format="svg")
    return svg.getvalue()


def _plain(value: float, _: object) -> str:
    return f"{value:,g}"
