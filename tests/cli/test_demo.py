import re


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
