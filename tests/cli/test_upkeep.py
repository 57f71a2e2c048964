import pytest

ASK = ["--vector", "[1, 0]"]


@pytest.fixture
def rereads(team):
    team.remember("def main():  return 1", id="first", vector=[1, 0])
    team.remember("def main(): return 1", id="second", vector=[1, 0])


def test_a_dry_run_says_what_would_move_and_why(cli, team, rereads):
    assert cli("compact").out == "There is nothing to do.\n"
    assert cli("compact", "--dry-run", "--dedupe").out.splitlines() == [
        "duplicate: 1",
        '  first  long_term -> archive  it is nearly "second"',
        "It would take 1 step. Nothing was changed.",
    ]
    assert team.count() == 2


def test_a_duplicate_is_found_in_the_archive_and_restored(cli, rereads):
    assert cli("compact", "--dedupe", "--json").json["counts"] == {"duplicate": 1}
    assert "long_term  duplicates=1" in cli("list").out
    assert "archive (duplicate of second, " in cli("list", "--tier", "archive").out
    assert cli("get", "first", "--json").json["moved"]["into"] == "second"
    assert cli("recall", *ASK, "--tier", "archive", "--json").ids == ["first"]
    assert cli("count", "--tier", "archive", "--tier", "long_term").out == "2\n"
    assert cli("why-not", "first", *ASK).out.startswith("archived")
    assert cli("why-not", "first", *ASK, "--tier", "archive").out.startswith("returned")
    assert cli("unarchive", "--reason", "pruned").out == "Restored 0 memories.\n"
    assert cli("unarchive", "--reason", "duplicate").out == "Restored 1 memory.\n"


def test_a_long_list_of_steps_is_cut(cli, team):
    team.load({"vector": [[1.0, 0.0]] * 25})
    assert "\n  and 4 more\nIt took 24 steps.\n" in cli("compact", "--keep", 1).out


def test_a_stage_that_cannot_run_is_status_1(cli, rereads):
    status, out, _ = cli("compact", "--llm")
    assert status == 1
    assert out.startswith("Not finished: ")


def test_archiving_needs_an_id_or_a_filter(cli, rereads):
    assert cli("archive").status == 2
    assert cli("archive", "first").out == "Archived 1 memory.\n"
    assert cli("list", "--json").ids == ["second"]


def test_feedback_shows_in_usage(cli, team, rereads):
    trace = team.recall(vector=[1, 0]).trace_id
    assert cli("feedback", trace, "--used", "first").status == 0
    assert cli("feedback", trace, "--used", "second", "--failed").status == 0
    assert [cli("usage", id, "--json").json["useful"] for id in ("first", "second")] == [1, 0]
    assert cli("feedback", "gone", "--used", "first").status == 1
    assert cli("usage", "gone").status == 1


@pytest.mark.parametrize("command", ["recall", "context"])
def test_what_a_session_recalled_loses_its_bonus(cli, team, rereads, command):
    team.policy(novelty=0.5)
    assert cli(command, *ASK, "-k", 1, "--session", "monday").status == 0
    assert cli("recall", *ASK, "--explain").out.count("x novelty 1.500") == 1


def test_a_topic_is_listed_and_published(cli, run, address, team):
    for n in range(3):
        team.remember(f"Deploy {n} went well", id=f"d{n}", vector=[1, n / 10])
    cli("compact", "--topics")
    (topic,) = cli("topics", "--json").ids
    copy = cli("publish", topic, "--to", "organisation").out.strip()
    assert "Topic: " in run("get", copy, "--server", address, "--team", "organisation").out
    assert cli("publish", "gone", "--to", "organisation").status == 1
    assert cli("publish", "d0", "--to", "organisation").status == 2
