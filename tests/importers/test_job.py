import pytest

import recalld
from recalld.importers import job


def rows(*each):
    return [{"vector": [1, 2]} | (row if isinstance(row, dict) else {"text": row}) for row in each]


def versions(team):
    return [(memory.text, memory.version) for memory in team.list(all_users=True)]


def test_a_second_run_adds_nothing_and_twins_are_both_kept(read, team):
    first = read("t.json", rows("a", "b", "a"), into=team)
    assert (first.report.imported, len(first.noted("same as an earlier row"))) == (3, 1)
    again = read("renamed.json", rows("new", "b", "a", "a"), into=team, agent="other").report
    assert (again.imported, again.known) == (1, 3)
    assert versions(team) == [("a", 1), ("b", 1), ("a", 1), ("new", 1)]


def test_a_second_run_undoes_no_correction_retraction_or_archiving(read, team):
    read("t.json", rows("a", "b", "c"), into=team)
    a, b, c = (memory.id for memory in team.list())
    team.correct(a, "better", vector=[1, 2])
    team.retract(b)
    team.archive(c)
    again = read("t.json", into=team)
    assert (again.report.imported, again.noted("another text")) == (0, ["line 2"])
    assert versions(team) == [("better", 2)]


def test_what_was_erased_is_not_imported_again_but_what_was_forgotten_is(read, team):
    read("t.json", rows("a"), into=team, user="ada")
    team.forget(where={"kind": "fact"}, user="ada")
    assert read("t.json", into=team, user="ada").report.imported == 1
    assert "files that were imported" in " ".join(team.erase(user="ada").out_of_reach)
    assert read("t.json", into=team, user="ada").report.imported == 0
    assert team.count(user="ada") == 0


def test_rows_of_one_key_are_its_versions_by_time(read, team):
    plans = [
        {"key": "plan", "text": t, "date": f"202{n}-01-01"} for n, t in ((3, "pro"), (1, "free"))
    ]
    assert len(read("t.json", rows(*plans), into=team).noted("only as history")) == 1
    again = read("t.json", into=team)
    assert versions(team) == [("pro", 2)]
    assert not [note for note in again.report.notes if "another text" in note]
    assert {memory.text for memory in team.history(key="plan")} == {"free", "pro"}


def test_one_key_with_two_ids_is_a_bad_row(refusal):
    assert "has another id on line 2" in refusal("t.csv", "text,id,key\na,1,k\nb,2,k\n")


def test_a_row_that_clashes_with_the_team_is_named_and_changes_nothing(read, team):
    team.remember("mine", id="1", vector=[1, 2])
    team.remember("pro", key="plan", vector=[1, 2])
    content = 'text,id,key,user,vector\na,1,,,"[1,2]"\nb,,plan,,"[1,2]"\nc,1,,ada,"[1,2]"\n'
    assert read("t.csv", content, into=team).noted("another text") == ["line 2", "line 3"]
    assert versions(team) == [("mine", 1), ("pro", 1), ("c", 1)]


def test_an_import_that_was_stopped_is_finished_by_the_next(read, team, monkeypatch):
    class Failing:
        def load_new(self, table):
            if team.count():
                raise recalld.UnavailableError("the server is gone.")
            return team.load_new(table)

    monkeypatch.setattr(job, "_VECTORS", (2, 1 << 20))
    content = rows("a", {"id": "x", "text": "old"}, "a", {"id": "x", "text": "new"})
    with pytest.raises(recalld.UnavailableError, match="2 memories were imported first"):
        read("t.json", content, into=Failing())
    assert read("t.json", into=team).report.imported == 2
    assert versions(team) == [("a", 1), ("new", 2), ("a", 1)]


def test_every_field_reaches_the_store(read, team):
    full = {"text": "a", "ttl": "7d", "verify": {"every": "1d"}, "relations": {"after": "x"}}
    read("t.json", rows(full | {"entities": ["e"], "n": 1}, {"text": "b", "n": 1.5}), into=team)
    a, b = team.list()
    assert (a.ttl.days, a.verify.every.days, a.relations) == (7, 1, {"after": ["x"]})
    assert (a.entities, repr(a.metadata), b.metadata, b.ttl) == (
        ["e"],
        "{'n': 1}",
        {"n": 1.5},
        None,
    )


def test_a_bad_last_row_imports_nothing(refusal, team):
    assert "Nothing was imported" in refusal("t.json", rows("a", {"kind": "x"}), into=team)
    assert team.count() == 0


def test_what_the_team_refuses_is_named_by_its_line(refusal, team):
    team.remember(vector=[1, 2, 3])
    assert refusal("t.csv", 'Title\nvector\n"[1,2]"\n', into=team).startswith("line 3: team")
