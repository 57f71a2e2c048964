"""`recalld bench load`, `capacity`, `compare` and the studies built on them. Imports are lazy."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recalld.cli.groups import with_option_groups
from recalld.model.limits import SHARDS
from recalld_bench.errors import BadFileError, MissingRequirementError
from recalld_bench.load.interrupts import endings_raised
from recalld_bench.load.units import parse_bytes, parse_duration, parse_share, show_text

if TYPE_CHECKING:
    from recalld_bench.load.findings import Report
    from recalld_bench.load.slo import Slo
    from recalld_bench.load.studies import Study

app = typer.Typer()

_MISSED, _FAILED = 1, 2


def _option(
    parse: Callable[[str], float], metavar: str, help: str, least: float, most: float = math.inf
) -> Any:
    def parser(text: str) -> float:
        try:
            value = parse(text)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None
        if not (least <= value <= most and math.isfinite(value)):
            bounds = f"from {least:g} to {most:g}" if most < math.inf else f"at least {least:g}"
            raise typer.BadParameter(f"it must be {bounds}{' s' * (parse is parse_duration)}.")
        return value

    return typer.Option(parser=parser, metavar=metavar, help=help)


def _rate_option(help: str) -> Any:
    return _option(float, "N", help, least=1)


def time_option(help: str, least: float, most: float = math.inf) -> Any:
    return _option(parse_duration, "TIME", help, least, most)


def typed(default: str) -> Any:
    """A default as the user would type it: Typer shows it so, and parses it."""
    return default


_FIRST_RATE, _DURATION, _WARM_UP, _TIMEOUT = map(typed, ("200", "10s", "2s", "2s"))
_STREAMS = 32

Workload = Annotated[
    str,
    typer.Argument(
        metavar="WORKLOAD",
        help="A TOML file, or a preset: team, read-only, mixed, write-heavy, text, many-teams, "
        "ten-agents.",
    ),
]
Rate = Annotated[float, _rate_option("Requests a second, reads and writes together.")]
_SLO = typer.Option(
    "--slo",
    metavar="OBJECTIVE",
    help="Such as p99=5ms, write.p99=20ms, recall=0.95 or failures=0.1%. Repeatable.",
)
Duration = Annotated[float, time_option("How long a rate is measured.", 0.1)]
WarmUp = Annotated[float, time_option("Unmeasured traffic before that.", 0)]
Timeout = Annotated[float, time_option("For a request, from when it is due.", 0.001, 600)]
Streams = Annotated[int, typer.Option(min=1, metavar="N", help="The most requests in flight.")]
Server = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="A server to load. Default: start one.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a workload's key. Repeatable."),
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write report.json and report.html here.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]


@dataclass(frozen=True)
class Options:
    duration: Duration = _DURATION
    warm_up: WarmUp = _WARM_UP
    timeout: Timeout = _TIMEOUT
    streams: Streams = _STREAMS
    server: Server = None
    settings: Settings = None
    out: Out = None
    as_json: AsJson = False

    def study(self, workload: str, rate: float) -> Study:
        from recalld_bench.load.spec import read_spec
        from recalld_bench.load.studies import Study
        from recalld_bench.load.traffic import Pace

        spec = read_spec(workload, self.settings or [])
        if self.out:  # A folder that cannot be written should not cost a whole run.
            self.out.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=self.out).close()
        pace = Pace(rate, self.duration, self.warm_up, self.timeout, self.streams)
        return Study(spec, self.server, pace, bool(self.out), lambda step: _note(f"{step}..."))

    def deliver(self, report: Report, slo: Slo | None = None) -> None:
        from recalld_bench.load import tables
        from recalld_bench.load.terminal import print_findings

        document = json.dumps(report.model_dump(), indent=2)
        if self.out:
            from recalld_bench.load.page import render_page

            (self.out / "report.json").write_text(document + "\n")
            page = render_page(report, slo.read_limits_ms() if slo else {})
            (self.out / "report.html").write_text(page, "utf-8", "backslashreplace")
            _note(f"Wrote report.json and report.html in {self.out}")
        if self.as_json:
            typer.echo(document)
        else:
            print_findings(
                tables.report_tables(report), tables.warnings(report), tables.headline(report)
            )
        if not all(check.met for check in report.checks):
            raise typer.Exit(_MISSED)


@app.command()
@with_option_groups
def load(
    *,
    workload: Workload = "team",
    rate: Rate = _FIRST_RATE,
    objectives: Annotated[list[str] | None, _SLO] = None,
    options: Options,
) -> None:
    """Measure latency and recall at a rate. Exits with 1 if an SLO is missed."""
    with _ending_cleanly():
        study = options.study(workload, rate)
        slo = _slo(objectives or [], study)
        options.deliver(study.load(slo), slo)


@app.command()
@with_option_groups
def capacity(
    *,
    workload: Workload = "team",
    objectives: Annotated[list[str], _SLO],
    start_rate: Annotated[float, _rate_option("The first rate to try.")] = _FIRST_RATE,
    max_rate: Annotated[float, _rate_option("The highest rate to try.")] = typed("50000"),
    fleet_rate: Annotated[
        float | None, _rate_option("Size a fleet for this many requests a second.")
    ] = None,
    fleet_teams: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Its teams. Default: the workload's.")
    ] = None,
    fleet_memories: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Memories in each. Default: the workload's."),
    ] = None,
    node_ram: Annotated[float, _option(parse_bytes, "SIZE", "Of each node.", 1)] = typed("16GB"),
    options: Options,
) -> None:
    """Find the highest rate that holds an SLO, and size a fleet. Exits with 1 if none holds."""
    from recalld_bench.load.fleet import Demand

    if fleet_rate is None and (fleet_teams or fleet_memories):
        raise typer.BadParameter("a fleet needs its rate too.", param_hint="--fleet-rate")
    with _ending_cleanly():
        study = options.study(workload, start_rate)
        slo = _slo(objectives, study)
        teams, memories = fleet_teams or study.spec.teams, fleet_memories or study.spec.memories
        demand = Demand(teams, memories, fleet_rate, node_ram) if fleet_rate else None
        options.deliver(study.capacity(slo, max_rate, demand), slo)


@app.command()
@with_option_groups
def ablation(
    *,
    workload: Workload = "ten-agents",
    rate: Rate = _FIRST_RATE,
    options: Options,
) -> None:
    """From one shared store, add a store for each team, variable-length codes, then caches."""
    with _ending_cleanly():
        options.deliver(options.study(workload, rate).ablation())


@app.command()
def reshard(
    *,
    rows: Annotated[int, typer.Option(min=100, max=100_000_000, help="In the team.")] = 100_000,
    shards: Annotated[int, typer.Option(min=2, max=SHARDS, help="From one to this many.")] = 4,
    rate: Rate = _FIRST_RATE,
    duration: Duration = _DURATION,
    warm_up: WarmUp = _WARM_UP,
    timeout: Timeout = _TIMEOUT,
    as_json: AsJson = False,
) -> None:
    """Measure calls before and during a reshard, and searches of one shard and of several."""
    from recalld_bench.load import resharding
    from recalld_bench.load.terminal import print_findings
    from recalld_bench.load.traffic import Pace

    pace = Pace(rate, duration, warm_up, timeout, _STREAMS)
    with _ending_cleanly():
        result = resharding.run_reshard(rows, shards, pace, lambda step: _note(f"{step}..."))
    if as_json:
        typer.echo(result.model_dump_json(indent=2))
    else:
        warnings = [*result.before.warnings, *result.during.warnings]
        print_findings(resharding.tables(result), warnings, resharding.headline(result))


@app.command()
def neighbours(
    *,
    memories: Annotated[
        int,
        typer.Option(
            min=100, max=1_000_000, metavar="N", help="In each team, and in each bulk load."
        ),
    ] = 20_000,
    rate: Annotated[float, _rate_option("The quiet team's recalls a second.")] = _FIRST_RATE,
    duration: Duration = _DURATION,
    streams: Annotated[
        int, typer.Option(min=1, max=128, metavar="N", help="The flood's requests in flight.")
    ] = _STREAMS,
    as_json: AsJson = False,
) -> None:
    """Measure a quiet team beside a noisy one. Exits with 1 if its p99 more than triples."""
    from recalld_bench.load.neighbours import measure, table_of
    from recalld_bench.load.terminal import print_findings
    from recalld_bench.load.traffic import Pace

    with _ending_cleanly():
        cases = measure(memories, Pace(rate, duration, 1, 2, streams), _note)
    if as_json:
        typer.echo(json.dumps(list(map(asdict, cases)), indent=2))
    else:
        worst = max(case.ratio for case in cases)
        print_findings([table_of(cases)], [], f"At worst, p99 is {worst:.1f}x what it is alone.")
    if not all(case.is_met for case in cases):
        raise typer.Exit(_MISSED)


@app.command()
def compare(
    before: Annotated[Path, typer.Argument(metavar="BEFORE", help="A report.json, or its folder.")],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="Another of the same command.")],
    tolerance: Annotated[
        float, _option(parse_share, "SHARE", "Smaller changes count as none.", 0)
    ] = typed("25%"),
    as_json: AsJson = False,
) -> None:
    """Set two reports side by side. Exits with 1 if the second has regressed."""
    from recalld_bench.load.compare import compare as compare_reports
    from recalld_bench.load.findings import read_report
    from recalld_bench.load.tables import comparison_table
    from recalld_bench.load.terminal import print_findings

    with _ending_cleanly():
        comparison = compare_reports(read_report(before), read_report(after), tolerance)
    if as_json:
        typer.echo(json.dumps(comparison.model_dump(), indent=2))
    else:
        print_findings(
            [comparison_table(comparison)],
            [f"the runs differ: {each}." for each in comparison.differences],
            f"Regressions: {comparison.regressions or 'none'}.",
        )
    if comparison.regressions:
        raise typer.Exit(_MISSED)


def _slo(objectives: list[str], study: Study) -> Slo:
    from recalld_bench.load.slo import Slo

    try:
        return Slo.parse(objectives, study.spec, study.pace.timeout)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--slo") from None


def _note(message: str) -> None:
    typer.echo(show_text(message), err=True)


@contextmanager
def _ending_cleanly() -> Iterator[None]:
    try:
        with endings_raised():
            yield
    except (BadFileError, MissingRequirementError) as error:
        _note(f"recalld: {error}")
        raise typer.Exit(_FAILED) from None
