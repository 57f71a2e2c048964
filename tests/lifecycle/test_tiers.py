import pytest

from recalld import InvalidArgumentError
from tests.data import DAY, HOUR, QUERY, ids, say
from tests.harness import refused
from tests.lifecycle.stories import note, tiers, use, write_episode


def test_by_default_a_pass_only_moves_and_all_stays_findable(team, clock):
    write_episode(team)
    for id in "ab":
        note(team, id, text="the same", key=id if id == "a" else None)
    before = {hit.id: hit.score for hit in team.recall(vector=QUERY, decay=False, recall_target=1)}
    clock.now += 4000 * DAY
    assert team.compact().counts == {"idle": 7}
    assert set(tiers(team).values()) == {"long_term"}
    assert team.compact().counts == {}
    hits = team.recall(vector=QUERY, decay=False, recall_target=1)
    assert {hit.id: hit.score for hit in hits} == before


@pytest.mark.parametrize(
    ("fields", "home", "days"), [({"kind": "event"}, "episodic", 7), ({"key": "k"}, "working", 90)]
)
def test_an_idle_memory_leaves_its_tier_and_use_promotes_it(team, clock, fields, home, days):
    note(team, "m", **fields)
    clock.now += days * DAY - HOUR
    assert team.compact().counts == {}
    clock.now += HOUR
    (step,) = team.compact().steps
    assert (step.id, step.source, step.target, step.reason) == ("m", home, "long_term", "idle")
    assert ids(use(team, "m", tiers=[home])) == []
    assert ids(use(team, "m", tiers=["long_term"])) == ["m"]
    assert team.compact().counts == {"used": 1}
    assert (team.get("m").tier, team.get("m").moved) == (home, None)


def test_an_agents_least_recently_used_session_leaves_first_and_whole(team, clock):
    team.policy(episodic_sessions=2)
    for session, agent in zip("zabc", ["other", "ci", "ci", "ci"], strict=True):
        write_episode(team, session, 2, agent=agent)
        clock.now += HOUR
    team.get("a0")
    assert {(s.id, s.reason) for s in team.compact().steps} == {
        ("b0", "overflow"),
        ("b1", "overflow"),
    }


def test_an_open_session_stays_episodic(team, clock):
    team.open_session("s")
    write_episode(team, count=1)
    clock.now += 30 * DAY
    assert team.compact().counts == {}
    team.close_session("s")
    assert team.compact().counts == {"idle": 1}


def test_the_least_confident_claims_leave_first_under_their_agents_policy(team):
    team.policy(agent="ci", working_claims=2)
    for agent in ("ci", "scout"):
        for n in (9, 2, 7):
            note(team, f"{agent}{n}", key=f"{agent}{n}", agent=agent, confidence=n / 10)
    assert [(step.id, step.reason) for step in team.compact().steps] == [("ci2", "overflow")]


def test_an_agent_inherits_what_it_does_not_set(team):
    defaults = team.policy().team
    assert (defaults["episodic_sessions"], defaults["working_claims"]) == (200, 10_000)
    team.policy("yearly")
    own = team.policy(agent="ci", keep=5).agents["ci"]
    assert own == defaults | {"archive_after": 365 * DAY, "keep": 5}
    assert team.policy("default", agent="ci").agents == {}


@pytest.mark.parametrize(
    "settings",
    [
        {"delete_after": DAY},
        {"archive_after": DAY, "delete_after": DAY},
        {"archive_after": -DAY},
        {"working_idle": 0},
        {"prune_by": "mood"},
        {"novelty": 2},
        {"novelty": float("nan")},
        {"keep": -1},
        {"colour": 1},
    ],
)
def test_a_senseless_setting_changes_nothing(team, settings):
    note(team, "m")
    for call in (team.policy, team.compact):
        with refused(team, "."):
            call(**settings)


def test_an_unknown_tier_is_an_error(team):
    with pytest.raises(InvalidArgumentError, match="tier"):
        team.recall(vector=QUERY, tiers=["cold"])


def test_a_dry_run_changes_nothing_and_lists_what_the_pass_then_does(team, clock):
    write_episode(team)
    for n in range(4):
        note(team, f"e{n}", kind="event", task="t", vector=QUERY, importance=9)
    for id in "ab":
        note(team, id, text="the same")
    clock.now += 8 * DAY
    settings = {"dedupe": True, "distil": True, "topics": True, "keep": 8}
    sequence, planned = team.stats().sequence, team.compact(dry_run=True, **settings)
    assert team.stats().sequence == sequence
    done = team.compact(**settings)
    assert planned.counts == done.counts
    assert set(done.counts) == {"digest", "duplicate", "idle", "pruned", "topic"}
    assert [s for s in planned.steps if s.id] == [s for s in done.steps if s.reason != "topic"]


def test_a_move_makes_no_history_and_keeps_the_past(team, clock):
    first = note(team, "plain", key="p")
    note(team, "changed", key="c", text="old")
    clock.now += DAY
    note(team, "changed", key="c", text="new")
    clock.now += 100 * DAY
    assert team.compact().counts == {"idle": 2}
    assert [(m.version, m.recorded_at) for m in team.history("plain")] == [(1, first.recorded_at)]
    assert [memory.text for memory in team.history("changed")] == ["old", "new"]
    hits = team.recall(vector=QUERY, as_of=first.recorded_at + HOUR)
    assert {hit.text for hit in hits} == {"note plain", "old"}


@pytest.mark.parametrize("is_checked_later", [False, True])
def test_a_moved_claim_still_rests_on_the_version_that_it_cited(team, clock, is_checked_later):
    note(team, "source", text="old")
    note(team, "claim", key="k", evidence=["source"])
    note(team, "source", text="new")
    clock.now += 100 * DAY
    assert team.compact().counts == {"idle": 1}
    if is_checked_later:
        team.verify("claim")
    assert [ground.memory.text for ground in team.why("claim").grounds] == ["note claim", "old"]


def test_a_trace_keeps_a_hit_that_has_moved_but_not_one_that_is_forgotten(team, clock):
    note(team, "m", kind="event")
    trace_id = use(team, "m").trace_id
    clock.now += 8 * DAY
    assert team.compact().counts == {"idle": 1}
    assert ids(team.trace(trace_id).hits) == ["m"]
    team.forget("m")
    note(team, "m")
    assert team.trace(trace_id).hits == []


def test_recalled_text_that_is_written_back_after_a_move_is_still_an_echo(team, clock):
    say(team, "Oslo", key="city", agent="ci", confidence=0.5)
    clock.now += 100 * DAY
    team.compact()
    team.recall(vector=QUERY, agent="scout")
    assert team.compact().counts == {"used": 1}
    repeats = [say(team, "Oslo", key="city", agent=a, confidence=0.5) for a in ("scout", "auditor")]
    assert [repeat.corroborations for repeat in repeats] == [0, 1]


def test_an_import_keeps_tiers_and_takes_nothing_for_idle(team, aging_store, clock, tmp_path):
    note(team, "moved", kind="event")
    note(team, "away")
    team.archive("away")
    clock.now += 8 * DAY
    team.compact()
    team.export(tmp_path / "all.jsonl")
    copy = aging_store.db.team(f"{team.name}-copy")
    copy.import_file(tmp_path / "all.jsonl")
    assert tiers(copy) == {"moved": "long_term", "away": "archive"}
    assert "idle" not in copy.compact(archive_after=DAY).counts
    assert copy.unarchive() == 1


def test_importing_what_is_already_there_counts_as_no_use(team, clock, tmp_path):
    note(team, "m")
    team.export(tmp_path / "all.jsonl")
    clock.now += 8 * DAY
    assert team.import_file(tmp_path / "all.jsonl") == 0
    assert team.usage("m").last_used_at is None
