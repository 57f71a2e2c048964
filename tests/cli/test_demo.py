import re
import subprocess
import sys

import httpx


def columns(out):
    """For each table, the text of its two columns, without the headings and the scores."""
    for table in re.findall(r"├(.*?)╰", out, re.DOTALL):
        rows = re.findall(r"│(.*)│(.*)│", table)
        yield [
            " ".join(cell.strip() for cell in column if "score" not in cell)
            for column in zip(*rows, strict=True)
        ]


def test_age_scope_and_diversity_each_change_the_answer(run):
    status, out, _ = run("demo")
    assert status == 0
    assert max(map(len, out.splitlines())) <= 80
    (ageless, aged), (oncall, analyst), (plain, diverse) = columns(out)

    assert ageless.index("MySQL") < ageless.index("Postgres")
    assert aged.index("Postgres") < aged.index("MySQL")
    assert ("Page me" in oncall, "email" in oncall) == (True, False)
    assert ("Page me" in analyst, "email" in analyst) == (False, True)
    assert ("twice" in plain, "twice" in diverse) == (False, True)


def test_with_serve_the_inspector_stays_open_on_a_history_a_conflict_and_a_session():
    command = [sys.executable, "-m", "recalld", "demo", "--serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            url = next(line for line in demo.stdout if "The inspector is at" in line).split()[-1]
            with httpx.Client(base_url=url.partition("/team")[0], trust_env=False) as web:
                assert "superseded" in web.get("/memory?team=demo&id=staging-db").text
                assert "rival" in web.get("/conflicts?team=demo").text
                assert "Upgraded the replica" in web.get("/sessions?team=demo").text
        finally:
            demo.terminate()
        assert "its folder is gone" in demo.stdout.read()
