"""report.html: one file, with no script and nothing to fetch."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from recalld_bench.load import tables
from recalld_bench.load.findings import Report
from recalld_bench.load.plots import draw_plots


def render_page(report: Report, limits_ms: Mapping[str, float]) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["base64"] = lambda raw: b64encode(raw).decode()
    template = Path(__file__).with_name("page.html.jinja").read_text("utf-8")
    return environment.from_string(template).render(
        report=report,
        workload=report.runs[-1].workload,
        headline=tables.headline(report),
        warnings=list(tables.warnings(report)),
        tables=list(tables.report_tables(report)),
        plots=draw_plots(report, limits_ms),
        tones=tables.TONES,
    )
