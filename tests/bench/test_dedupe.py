import gzip
import json

import pytest
from typer.testing import CliRunner

from recalld_bench.cli import app

PAWS = "sentence1\tsentence2\tlabel\nAda met Bob\tBob met Ada\t0\nA  cat\tA cat\t1\n"
CODE = "\n".join(f"if size == {n}:\n    grow(size, by={n + 1})" for n in range(15))


def bench(*options):
    return CliRunner().invoke(app, ["dedupe", *map(str, options)])


def test_merges_are_counted_for_each_label(tmp_path):
    (tmp_path / "pairs.tsv").write_text(PAWS)
    assert json.loads(bench("--pairs", tmp_path / "pairs.tsv", "--json").stdout)["labelled"] == {
        "different meaning": {"pairs": 1, "merged": 0, "share": 0},
        "same meaning": {"pairs": 1, "merged": 1, "share": 1},
    }


def test_a_folder_gives_the_same_rereads_each_time(tmp_path):
    (tmp_path / "grow.py").write_text(CODE)
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\xff")
    output = bench("--reads", tmp_path, "--json").stdout
    assert output == bench("--reads", tmp_path, "--json").stdout
    result = json.loads(output)
    assert result["rereads"]["total"]["share"] >= 0.9
    assert result["edited"]["total"]["merged"] == 0


def test_an_agent_run_gives_its_tool_outputs(tmp_path):
    run = tmp_path / "run.traj.gz"
    steps = [{"observation": CODE}, {"observation": ""}]
    run.write_bytes(gzip.compress(json.dumps({"trajectory": steps}).encode()))
    assert json.loads(bench("--reads", run, "--json").stdout)["rereads"]["total"]["pairs"] == 4
    assert "re-reads (should merge)" in bench("--reads", run).stdout


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("gone", None, "cannot be read"), ("blank", " ", "no text"), ("a.traj", "[]", "SWE-agent")],
)
def test_a_bad_source_is_named_with_the_cause(tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_text(content)
    result = bench("--reads", tmp_path / name)
    assert result.exit_code == 2
    assert name in result.stderr
    assert cause in result.stderr


def test_there_must_be_something_to_measure():
    assert bench().exit_code == 2
