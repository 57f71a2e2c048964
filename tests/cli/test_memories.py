from datetime import UTC, datetime, timedelta

import pytest

X = ("--vector", "[1, 0]")
NOW = datetime(2030, 1, 1, tzinfo=UTC)


def test_a_remembered_text_is_recalled_by_its_meaning(cli):
    id = cli("remember", "Staging runs Postgres 16").out.strip()
    cli("remember", "Lunch is at noon")
    assert cli("recall", "which database?", "-k", 1, "--json").ids == [id]
    assert "Staging runs Postgres 16" in cli("recall", "which database?").out


def test_each_option_of_remember_reaches_its_field(cli):
    plain = {"id": "m", "user": "oncall", "task": "t", "agent": "ci", "session": "s", "key": "k"}
    plain |= {"source": "inferred", "confidence": 0.5, "importance": 9, "outcome": "failure"}
    plain |= {"tier": "episodic", "observed-at": "2020-02-03T04:05:06+00:00"}
    options = [f"--{name}={value}" for name, value in plain.items()]
    options += ["--pinned", "--ttl=1.5d", "--evidence=a", "--evidence=b", "--entity=db"]
    options += ["--relation=fixes=a", "--relation=fixes=b=c", "--if-version=0"]
    cli("remember", "text", *X, *options, "--verify-how=ask", "--verify-every=1m")
    expected = {name.replace("-", "_"): value for name, value in plain.items()}
    expected |= {"pinned": True, "ttl": 129_600, "evidence": ["a", "b"], "entities": ["db"]}
    expected |= {"text": "text", "vector": [1, 0], "relations": {"fixes": ["a", "b=c"]}}
    expected |= {"verify": {"how": "ask", "every": 60}}
    stored = cli("get", "m", "--user", "oncall", "--json").json
    assert {name: stored[name] for name in expected} == expected


def test_a_memory_keeps_its_kind(cli):
    assert cli("remember", *X, "--kind", "event", "--json").json["kind"] == "event"


def test_a_dash_reads_the_text_from_standard_input(cli):
    written = cli("remember", "-", *X, "--json", stdin="é\n second\n".encode())
    assert written.json["text"] == "é\n second"
    assert "not UTF-8" in cli("remember", "-", *X, stdin=b"\xff").err


def test_decay_options_decide_between_an_old_match_and_a_new_one(cli, team):
    team.remember(vector=[1, 0], id="old", observed_at=NOW - timedelta(days=10))
    team.remember(vector=[1, 0.4], id="new", observed_at=NOW)

    def best(*options):
        return cli("recall", *X, "--now", NOW.isoformat(), "--json", *options).ids[0]

    assert best("--half-life", "1d") == "new"
    assert best("--floor", 0) == "old"
    assert best("--half-life", "1d", "--floor", 0.95) == "old"
    assert cli("recall", *X, "--now=2040-01-01T00:00Z", "--no-decay", "--json").json[0][
        "score"
    ] == pytest.approx(1, abs=0.02)


def test_diversity_options_make_room_for_another_outcome_or_session(cli, team):
    for id in "abc":
        team.remember(vector=[1, 0], id=id, outcome="success", session="one")
    team.remember(vector=[1, 1], id="other", outcome="failure", session="two")

    def hits(*options):
        return cli("recall", *X, "-k", 3, "--json", *options).ids

    assert "other" not in hits()
    assert "other" in hits("--diverse")
    assert "other" not in hits("--mmr", 1, "--minority", 0)
    assert len(hits("--per-session", 1)) == 2


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ([], ["shared"]),
        (["--user", "oncall"], ["private", "shared"]),
        (["--all-users", "--task", "other"], ["shared"]),
        (["--all-users", "--where", '{"metadata.n": {"$gte": 2}}'], ["private"]),
        (["--where", '{"agent": "nobody"}'], []),
    ],
)
def test_recall_list_and_count_agree_on_a_scope(cli, team, scope, expected):
    team.remember(vector=[1, 0], id="shared", metadata={"n": 1})
    team.remember(vector=[1, 0], id="private", user="oncall", task="t", metadata={"n": 2})
    assert sorted(cli("recall", *X, *scope, "--json").ids) == expected
    assert sorted(cli("list", *scope, "--json").ids) == expected
    assert cli("count", *scope).out == f"{len(expected)}\n"


def test_forget_touches_only_the_scope_that_it_names(cli, team):
    for user in ("", "oncall", "analyst"):
        team.remember(vector=[1, 0], id="m", user=user)
    assert cli("forget", "m", "--user", "oncall").out == "Forgot 1 memory.\n"
    assert cli("forget", "--where", '{"id": "m"}', "--json").json == 1
    assert [memory.user for memory in team.list(all_users=True)] == ["analyst"]


@pytest.mark.parametrize(
    "command", ["get", "history", "why", "retract", "verify", "correct --vector [1]", "rule 1"]
)
def test_a_missing_memory_is_status_1(cli, command):
    verb, *rest = command.split()
    status, out, err = cli(verb, "nothing", *rest, "--json")
    assert (status, out) == (1, "")
    assert 'no memory "nothing"' in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["remember", *X, "--ttl", "7"], "not a duration"),
        (["remember", *X, "--ttl", "999999999w"], "not a duration"),
        (["remember", *X, "--observed-at", "yesterday"], "not a time"),
        (["remember", *X, "--observed-at", "2030-01-01"], "no time zone"),
        (["remember", *X, "--metadata", "{n: 1}"], "not valid JSON"),
        (["remember", "--vector", "1, 0"], "not a JSON array"),
        (["remember", "--vector", "[0, 0]"], "zero"),
        (["remember", *X, "--model", "other"], "need --data"),
        (["recall", *X, "--no-decay", "--half-life", "1d"], "cannot go with"),
        (["list", "--where", "null"], "must be a JSON object"),
        (["forget"], "needs an id"),
        (["erase", "--all-users"], "needs --user"),
        (["remember", *X, "--relation", "db"], "TYPE=ID"),
        (["remember", *X, "--verify-how", "ask"], "needs --verify-every"),
        (["remember", *X, "--id", "m", "--if-version", -1], "if_version cannot be"),
        (["history"], "an id or a key"),
        (["team", "configure"], "give a setting"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(cli, team, arguments, cause):
    status, out, err = cli(*arguments)
    assert (status, out) == (2, "")
    assert cause in err.splitlines()[-1]
    assert team.stats().sequence == 0
