"""One picture of a peers run: latencies above, rates below."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from recalld_bench.measure import Measurement
from recalld_bench.results import PeersResult
from recalld_bench.roster import LEAGUES, OURS
from recalld_bench.throughput import Rate
from recalld_bench.workload import RECALL_TARGET, K, Kind, Traffic

_OUR_COLOUR, _PEER_COLOUR, _INK, _RED = "#0072b2", "#8c959f", "#24292f", "#c0392b"
_WIDTH_INCHES, _ROW_INCHES = 11.0, 0.27
_STYLE: Any = {
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _PEER_COLOUR,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ec",
    "ytick.left": False,
    "svg.hashsalt": "recalld",  # The same figures then give the same file.
}


def save_plot(result: PeersResult, path: Path) -> None:
    with matplotlib.rc_context(_STYLE):
        _draw(result).savefig(path, metadata={"Date": None}, bbox_inches="tight", pad_inches=0.2)


def _draw(result: PeersResult) -> Figure:
    # Each league's name takes a row, above its members.
    rows = [
        row
        for league, members in LEAGUES.items()
        if (present := [name for name in members if name in result.contenders])
        for row in (league, *present)
    ]
    rates = {traffic: result.rates(traffic) for traffic in Traffic if result.rates(traffic)}
    heights = [1.2 + _ROW_INCHES * len(rows)]
    if bars := max(map(len, rates.values()), default=0):
        heights.append(0.9 + _ROW_INCHES * bars)
    figure = Figure(figsize=(_WIDTH_INCHES, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    _draw_latencies(parts[0], rows, result)
    if rates:
        _heading(parts[1], "Throughput over loopback, with each client in its own process")
        panels = parts[1].subplots(1, len(rates), squeeze=False)[0]
        for axes, (traffic, each) in zip(panels, rates.items(), strict=True):
            axes.set_title(traffic.description.capitalize().replace(", ", ",\n"))
            _draw_rates(axes, each, bars)
    return figure


def _draw_latencies(part: SubFigure, rows: list[str], result: PeersResult) -> None:
    scope = f"Top {K} of {result.rows:,} memories, at a recall of {RECALL_TARGET} or more"
    _heading(part, f"{scope}. Dots mark p50, and lines reach to p99")
    panels = part.subplots(1, len(Kind), sharex=True, sharey=True)
    for axes, kind in zip(panels, Kind, strict=True):
        axes.set(title=kind.capitalize(), xscale="log", xlabel="ms with one client, log scale")
        axes.grid(axis="x")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(which="minor", labelbottom=False)
        for name, search in result.searches(kind).items():
            _draw_latency(axes, rows.index(name), name, search)

    first = panels[0]
    low, high = first.get_xlim()
    first.set_xlim(low / 6, high)  # The labels stand to the left of the dots.
    first.set_yticks(range(len(rows)), rows)
    first.set_ylim(len(rows) - 0.3, -0.7)
    for label in first.get_yticklabels():
        if label.get_text() in LEAGUES:
            label.set_fontweight("bold")


def _draw_latency(axes: Axes, row: int, name: str, search: Measurement) -> None:
    axes.plot([search.p50_ms, search.p99_ms], [row, row], "-o", markevery=[0], color=_colour(name))
    figure = f"{search.p50_ms:#.3g}".rstrip(".") if search.p50_ms >= 1 else f"{search.p50_ms:.3f}"
    _label(axes, (search.p50_ms, row), figure, search.recall, to_the_left=True)


def _draw_rates(axes: Axes, rates: dict[str, Rate], rows: int) -> None:
    values = [rate.per_second for rate in rates.values()]
    axes.barh(list(rates), values, 0.65, color=list(map(_colour, rates)))
    for row, rate in enumerate(rates.values()):
        _label(axes, (rate.per_second, row), f"{rate.per_second:,.0f}", rate.recall)
    axes.set(xlim=(0, max(values) * 1.3), ylim=(rows - 0.4, -0.6), xticks=[])
    axes.spines["bottom"].set_visible(False)


def _label(
    axes: Axes, at: tuple[float, int], figure: str, recall: float | None, to_the_left: bool = False
) -> None:
    """A figure beside its mark. One that was bought with too low a recall says so."""
    side: dict[str, Any] = {"xytext": (-6 if to_the_left else 4, 0), "textcoords": "offset points"}
    side |= {"ha": "right" if to_the_left else "left", "va": "center", "fontsize": 9}
    if recall is not None and recall < RECALL_TARGET:
        axes.annotate(f"{figure} (recall {recall:.3f})", at, color=_RED, **side)
    else:
        axes.annotate(figure, at, color=_INK, **side)


def _heading(part: SubFigure, text: str) -> None:
    part.suptitle(text, x=0.005, ha="left", fontsize=12)


def _colour(name: str) -> str:
    return _OUR_COLOUR if name in OURS else _PEER_COLOUR
