import json
import re

from recalld_bench import report, roster
from recalld_bench.measure import Measurement
from recalld_bench.results import ContenderResult, PeersResult
from recalld_bench.throughput import Rate
from recalld_bench.workload import Kind, Traffic


def saved_texts(folder, contenders):
    report.save_peers(folder, PeersResult(5_000, contenders, {}), [])
    # Matplotlib draws letters as paths, and keeps each text in a comment.
    return set(re.findall(r"<!-- (.*) -->", (folder / "peers.svg").read_text()))


def test_the_plot_gives_each_figure_and_marks_a_low_recall(tmp_path):
    rates = {Traffic.WRITES: Rate(1234.4, None, "")}
    contenders = {
        roster.GRPC: ContenderResult(1, {Kind.PLAIN: Measurement(0.25, 1, 0.96, "")}, rates=rates),
        roster.CHROMA: ContenderResult(1, {Kind.FILTERED: Measurement(51.23, 80, 0.9, "")}),
    }
    texts = saved_texts(tmp_path, contenders)
    assert {roster.GRPC, roster.CHROMA, "0.250", "51.2 (recall 0.900)", "1,234"} <= texts
    assert "In-process" not in texts
    saved = json.loads((tmp_path / "peers.json").read_text())
    assert saved["contenders"][roster.GRPC]["rates"]["writes"]["per_second"] == 1234.4


def test_every_contender_has_a_row_even_with_no_rates(tmp_path):
    result = ContenderResult(1, {Kind.DECAYED: Measurement(1, 2, 0.96, "")})
    contenders = {entry.name: result for entry in roster.ROSTER}
    assert contenders.keys() <= saved_texts(tmp_path, contenders)
