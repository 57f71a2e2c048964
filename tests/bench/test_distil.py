import json

from typer.testing import CliRunner

from recalld_bench.cli import app


def bench(path, *options):
    return CliRunner().invoke(app, ["distil", str(path), *options])


def test_a_late_answer_survives_in_the_digest_but_not_in_the_opening(tmp_path):
    texts = ["Still waiting for the build."] * 80 + ["The locker code is 4711."]
    memories = [{"id": n, "text": text, "session": "long"} for n, text in enumerate(texts)]
    memories.append({"id": "other", "text": "Hello.", "session": "short"})
    questions = [{"text": "Which locker code?", "evidence": [80], "answer": 4711}]
    path = tmp_path / "set.jsonl"
    path.write_text(json.dumps({"unit": "memory", "memories": memories, "questions": questions}))
    result = json.loads(bench(path, "--json").stdout)
    assert set(result["survival"]["digest"].values()) == {100}
    assert set(result["survival"]["truncation"].values()) == {0}
    assert result["tokens"]["digest"] == result["tokens"]["truncation"]
    assert result["undigested_sessions"] == 1
    assert "truncation" in bench(path).stdout


def test_a_missing_file_is_reported(tmp_path):
    assert bench(tmp_path / "none.jsonl").exit_code == 2
