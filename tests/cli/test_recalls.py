from datetime import UTC, datetime

from recalld_bench.soak.endpoint import mock_endpoint

X = ("--vector", "[1, 0]")
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def test_hits_carry_their_flags_and_the_parts_of_their_scores(cli, team):
    team.remember("The limit is 100 requests", vector=[1, 0], id="old", observed_at=LONG_AGO)
    team.remember("The limit is 500 requests", vector=[1, 0], id="new")
    new, old = cli("recall", *X, "--explain").out.split("The limit is 100")
    assert "! in tension with old" in new
    assert ("! stale" in new, "! stale" in old) == (False, True)
    assert "x freshness 1.000 x trust 1.000" in new


def test_the_two_times_answer_different_questions(cli, team):
    team.remember("then", vector=[1, 0], id="m", observed_at=LONG_AGO)
    team.correct("m", "now", vector=[1, 0])
    assert cli("recall", *X, "--valid-at=2021-01-01T00:00Z", "--json").json[0]["text"] == "then"
    assert cli("recall", *X, "--as-of=2021-01-01T00:00Z", "--json").json == []


def test_a_followed_memory_names_its_link(cli, team):
    team.remember(vector=[1, 0], id="outage", relations={"caused_by": "deploy"})
    team.remember(vector=[0, 1], id="deploy")
    assert "via=outage  link=caused_by" in cli("recall", *X, "-k", 1, "--follow", "*").out
    assert cli("recall", *X, "-k", 1, "--follow", "fixes", "--json").ids == ["outage"]


def test_why_not_takes_the_options_of_recall(cli, team):
    team.remember(vector=[1, 0], id="best")
    team.remember(vector=[1, 1], id="m", user="oncall")
    assert cli("why-not", "m", *X).out.startswith("scope: ")
    assert cli("why-not", "m", *X, "--user", "oncall").out == "returned: It is hit 2.\n"
    assert cli("why-not", "m", *X, "--all-users", "-k", 1, "--json").json["stage"] == "outranked"


def test_a_recall_is_found_again_by_its_trace(cli, team):
    team.remember("first", vector=[1, 0])
    team.remember("second", vector=[1, 1])
    recall = ["recall", *X, "-k", 1, "--user", "oncall"]
    id = cli(*recall).err.removeprefix("Trace: ").strip()
    hits, runners_up = cli("trace", id, "--user", "oncall").out.split("Runners-up:")
    assert ("first" in hits, "second" in runners_up) == (True, True)
    assert cli("trace", id).status == 1
    id = cli(*recall, "--json").json[0]["trace_id"]
    assert cli("trace", id, "--all-users", "--json").json["vector"] == [1, 0]


def test_a_fallback_to_keywords_is_noted(run, tmp_path, monkeypatch):
    monkeypatch.setattr("recalld.embedding.route.sleep", lambda _: None)
    with mock_endpoint() as endpoint:
        at = ["--data", str(tmp_path), "--team", "t", *endpoint.options]
        run("remember", "Staging runs Postgres", at=at)
        endpoint.state = "failing"
        for command in ("recall", "context"):
            outcome = run(command, "postgres", at=at)
            assert "Staging" in outcome.out
            assert "by keywords alone" in outcome.err
        assert "503" in run("recall", "postgres", "--json", at=at).json[0]["fallback"]
