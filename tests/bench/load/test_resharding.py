from contextlib import contextmanager

from typer.testing import CliRunner

from recalld_bench.cli import app
from recalld_bench.load import resharding, testbed


def test_calls_are_measured_while_the_team_is_resharded(server, monkeypatch):
    @contextmanager
    def on_the_running_server(spec, _, announce):
        small = spec.model_copy(update={"dimension": 16})
        with testbed.open_testbed(small, server.address, announce) as opened:
            yield opened

    monkeypatch.setattr(resharding, "open_testbed", on_the_running_server)
    monkeypatch.setattr(resharding, "_QUERIES", 5)
    options = ["--rows=200", "--shards=3", "--duration=0.1s", "--warm-up=0", "--timeout=60s"]
    run = CliRunner().invoke(app, ["reshard", *options])
    assert (run.exit_code, "Failed calls: 0." in run.stdout) == (0, True)
    labels = [line.split()[0].rstrip("*") for line in run.stdout.splitlines() if line.strip()]
    assert {"before", "during", "Reshards:", "1", "3"} <= {*labels}
