import json
from html.parser import HTMLParser

import numpy as np
import pytest
from typer.testing import CliRunner

from recalld_bench.cli import app
from recalld_bench.errors import BadFileError
from recalld_bench.load.compare import compare
from recalld_bench.load.findings import Capacity, read_report
from recalld_bench.load.page import render_page


def verdicts(before, after):
    changes = compare(before, after, tolerance=0.25).changes
    return {change.name.partition(" at ")[0]: change.verdict for change in changes}


@pytest.mark.parametrize(
    ("after", "name", "verdict"),
    [
        ({"ms": 1.1}, "read p99", "same"),
        ({"ms": 1.5}, "read p99", "regression"),
        ({"ms": 0.6}, "read p50", "improvement"),
        ({"ms": 9.0}, "read p99.9", "too few requests"),
        ({"ms": np.repeat([80.0, 1.0], [100, 3_900])}, "read p99", "within noise"),  # One stall.
        ({"recall": 0.965}, "recall", "same"),
        ({"recall": 0.94}, "recall", "regression"),
        ({"timeouts": 3}, "errors and timeouts", "regression"),
    ],
)
def test_a_change_counts_if_it_is_large_and_steady(make_report, make_trial, after, name, verdict):
    assert verdicts(make_report(make_trial()), make_report(make_trial(**after)))[name] == verdict


def test_capacities_are_compared_and_their_latencies_at_a_rate_that_both_held(
    make_report, make_trial
):
    def searched(rate, ms_at_200):
        trials = [make_trial(ms_at_200, rate=200), make_trial(3.0, rate=rate)]
        capacity = Capacity(rate=rate, missed_at=rate + 9, is_lower_bound=False)
        return make_report(trials[1], by_rate=trials, command="capacity", capacity=capacity)

    found = verdicts(searched(390, 1.0), searched(250, 2.0))
    assert found["capacity, requests/s"] == found["read p50"] == "regression"
    with pytest.raises(BadFileError, match="two of a kind"):
        verdicts(searched(390, 1.0), make_report(make_trial()))


def test_compare_exits_with_one_for_a_regression_and_names_what_differs(
    make_report, make_trial, tmp_path
):
    fast, slow = tmp_path / "report.json", tmp_path / "slow.json"
    fast.write_text(make_report(make_trial()).model_dump_json())
    slow.write_text(make_report(make_trial(2.0), name="\x1b[2J").model_dump_json(), "utf-8-sig")
    worse, better, missing = (
        CliRunner().invoke(app, ["compare", *map(str, paths)])
        for paths in [(tmp_path, slow), (slow, fast), (fast, tmp_path / "none")]
    )
    assert [each.exit_code for each in (worse, better, missing)] == [1, 0, 2]
    assert r"name was team, and is \x1b[2J" in worse.stdout


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-9], "is not JSON"),
        (lambda text: "[]", "is not a report"),
        (lambda text: text.replace('"p99"', '"p98"'), "percentiles: p99 is missing"),
        (lambda text: text.replace('"timeouts": 0', '"timeouts": "0"'), "runs.0.trial.timeouts"),
        (lambda text: text.replace('"mean": 0.97', '"mean": NaN'), "finite"),
    ],
)
def test_a_damaged_report_is_refused(make_report, make_trial, tmp_path, damage, cause):
    (tmp_path / "report.json").write_text(
        damage(json.dumps(make_report(make_trial()).model_dump()))
    )
    with pytest.raises(BadFileError, match=cause):
        read_report(tmp_path)


def test_a_page_keeps_text_as_text_and_fetches_nothing(make_report, make_trial):
    name = '</title><script src="x">&amp;{{ 7 * 7 }}'
    trial = make_trial(errors={name: 1})
    tags, links, texts = set(), [], []

    class Reader(HTMLParser):
        handle_data = texts.append

        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            links.extend(value for key, value in attributes if key in ("src", "href"))

    Reader().feed(render_page(make_report(trial, name=name, setting={"server": name}), {"p99": 5}))
    assert "script" not in tags
    assert sum(name in text for text in texts) == 5  # Title, heading, error, data and server.
    assert [link[:5] for link in links] == ["data:"]
