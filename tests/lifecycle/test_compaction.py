import pytest

import recalld
from tests.data import DAY, HOUR, QUERY, ids, scattered, table
from tests.lifecycle.stories import archived, made, note, tiers, use, write_episode


def test_near_duplicates_collapse_into_one_linked_hit_until_they_are_restored(team, clock):
    for id, text in [("a", "Up  at noon"), ("b", "Up at\nnoon"), ("c", "Up at noon"), ("d", "Up")]:
        note(team, id, text=text, kind="event")
    assert team.compact(dedupe=True).counts == {"duplicate": 2}
    assert set(ids(team.recall(vector=QUERY))) == {"c", "d"}
    assert (team.get("c").duplicates, team.get("a").moved.into) == (["a", "b"], "c")
    assert team.unarchive(reason="duplicate") == 2
    assert team.get("c").duplicates == []
    clock.now += 8 * DAY
    assert [team.compact(dedupe=True).counts for _ in range(2)] == [{"idle": 4}, {}]


@pytest.mark.parametrize(
    "later",
    [
        {"user": "ada"},
        {"task": "t"},
        {"key": "k"},
        {"ttl": DAY},
        {"source": "synthetic"},
        {"outcome": "failure"},
        {"metadata": {"project": "b"}},
    ],
)
def test_a_memory_is_not_collapsed_into_one_that_cannot_stand_in_for_it(team, later):
    note(team, "a", text="the same")
    note(team, "b", text="the same", **later)
    assert team.compact(dedupe=True).counts == {}


def test_collapsing_leaves_a_hit_for_each_filter_on_metadata(team):
    for id in ("a1", "b1", "a2", "b2"):
        note(team, id, text="Tests pass", metadata={"project": id[0]})
    assert team.compact(dedupe=True).counts == {"duplicate": 2}
    assert ids(team.recall(vector=QUERY, where={"metadata.project": "a"})) == ["a2"]
    team.forget(where={"metadata.project": "b"})
    assert ids(team.recall(vector=QUERY)) == ["a2"]


@pytest.mark.parametrize("copies", [1, 1020])
def test_erasing_the_one_that_stays_takes_its_archived_duplicates(team, copies):
    team.load(table(scattered(copies + 1), text="the same"))
    team.compact(dedupe=True)
    (keeper,) = team.list()
    receipt = team.erase(where={"id": keeper.id})
    assert (receipt.memories, receipt.derived, tiers(team)) == (1, copies, {})


def test_collapsing_many_adds_one_record_to_the_history_of_the_one_that_stays(team, aging_store):
    team.load(table(scattered(30), text="the same"))
    for _ in range(2):
        note(team, "last", text="the same")
    assert team.compact(dedupe=True).counts == {"duplicate": 30}
    assert len(list(aging_store.node.team(team.name).index.view.ledger.all_records())) == 30 + 3


def test_an_ended_episode_gets_one_short_private_digest_that_cites_it(team, clock):
    team.open_session("s", user="ada")
    write_episode(team, user="ada", metadata={"made_by": "Ada"})
    assert team.compact(distil=True).counts == {}
    team.close_session("s", user="ada")
    assert [team.compact(distil=True).counts for _ in range(2)] == [{"digest": 1}, {}]
    (digest,) = made(team, "digest")
    sources = {m.id: m.text for m in team.list(user="ada", where={"kind": "event"})}
    assert (digest.user, digest.source, len(sources)) == ("ada", "synthetic", 6)
    assert 0 < len(digest.text) < sum(map(len, sources.values())) / 10
    assert all(
        any(line in sources[id] for id in digest.evidence) for line in digest.text.split("\n")
    )
    team.forget(digest.id, user="ada")
    assert team.compact(distil=True).counts == {}


@pytest.fixture
def digest(team, clock):
    write_episode(team)
    clock.now += 2 * DAY
    team.compact(distil=True)
    return made(team, "digest")[0]


@pytest.mark.parametrize("removal", ["forget", "erase"])
def test_a_digest_goes_with_a_source_that_it_quotes(team, digest, removal):
    getattr(team, removal)(where={"id": digest.evidence[0]})
    assert made(team, "digest") == []


def test_a_callers_own_memory_does_not_go_with_its_source(team):
    note(team, "source")
    note(team, "own", evidence=["source"], metadata={"made_by": "summary"})
    team.forget("source")
    assert list(tiers(team)) == ["own"]


def test_a_new_digest_leaves_no_quotation_in_history(team, clock, digest):
    note(team, digest.evidence[0], text="?", kind="event", session="s")
    clock.now += 2 * DAY
    assert team.compact(distil=True).counts == {"digest": 1}
    (only,) = team.history(digest.id)
    assert digest.evidence[0] not in only.evidence


def test_a_corrected_digest_is_not_replaced(team, clock, digest):
    team.correct(digest.id, "As it really was", vector=QUERY)
    write_episode(team, count=7)
    clock.now += 2 * DAY
    team.compact(distil=True)
    assert team.get(digest.id).text == "As it really was"


def test_a_digest_that_is_in_use_outlives_its_sources_whole(team, clock):
    team.policy("ephemeral", distil=True)
    write_episode(team, count=12)
    clock.now += 2 * DAY
    team.compact()
    (digest,) = made(team, "digest")
    used = [id for id in tiers(team) if id != digest.evidence[0]]
    for days in (8, 30, 1):
        clock.now += days * DAY
        team.recall(vector=QUERY, k=20, where={"id": {"$in": used}})
        team.compact()
    assert digest.evidence[0] not in tiers(team)
    assert team.get(digest.id).text == digest.text


def test_an_archived_episode_does_not_come_back_as_a_digest(team, clock):
    write_episode(team)
    team.archive(where={"session": "s"})
    clock.now += 2 * DAY
    assert team.compact(distil=True).counts == {}


def test_a_restore_deletes_a_digest_with_a_source_that_was_forgotten_since(store, tmp_path):
    write_episode(team := store.team)
    store.clock.now += 2 * DAY
    team.compact(distil=True)
    (digest,) = made(team, "digest")
    store.db.backup(tmp_path / "backup")
    note(team, quoted := digest.evidence[0], text="?", kind="event", session="s")
    store.clock.now += 2 * DAY
    team.compact(distil=True)
    team.forget(quoted)
    recalld.restore(tmp_path / "backup", tmp_path / "new", erasures=store.folder)
    with recalld.open(tmp_path / "new", clock=store.clock) as db:
        assert made(db.team("platform"), "digest") == []


@pytest.mark.parametrize(
    ("strategy", "kept"),
    [
        ("recency", "recent"),
        ("frequency", "frequent"),
        ("confidence", "sure"),
        ("utility", "useful"),
    ],
)
def test_pruning_keeps_the_best_by_its_strategy_and_can_be_undone(team, clock, strategy, kept):
    for id in ("sure", "frequent", "useful", "recent"):
        note(team, id, confidence=1 if id == "sure" else 0.9)
    for _ in range(4):
        use(team, "frequent")
    for _ in range(3):
        team.feedback(use(team, "useful").trace_id, used=["useful"])
    clock.now += HOUR
    use(team, "recent")
    assert team.compact(keep=1, prune_by=strategy).counts == {"pruned": 3}
    assert ids(team.list()) == [kept]
    assert team.unarchive(reason="pruned") == 3


def test_an_agents_own_limit_holds_for_it_alone_unless_the_call_gives_one(team):
    team.policy(agent="ci", keep=2)
    team.load(table(scattered(6), agent=["ci", "scout"] * 3))
    team.compact()
    assert [team.count(where={"agent": agent}) for agent in ("ci", "scout")] == [2, 3]
    team.compact(keep=1)
    assert len(archived(team)) == 5


def test_feedback_teaches_utility_what_kind_of_memory_gets_used(team, clock):
    def pruned():
        steps = team.compact(dry_run=True, keep=22).steps
        return {step.id for step in steps if step.reason == "pruned"}

    team.load(table(scattered(20), "fact"))
    team.load(table(scattered(22, seed=1), "event", kind="event"))
    assert {id[:4] for id in pruned()} == {"even"}
    for n in range(20):
        clock.now += HOUR
        team.feedback(team.recall(vector=QUERY, k=1).trace_id, used=[f"event{n}"])
    assert {id[:4] for id in pruned()} == {"fact"}
