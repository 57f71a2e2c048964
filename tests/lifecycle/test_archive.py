import pytest

from tests.data import DAY, HOUR, QUERY, ids, say, scattered, table
from tests.harness import refused
from tests.lifecycle.stories import archived, note, tiers, use, write_protected


def test_the_archive_is_searched_only_on_request_and_can_be_restored(store):
    store.team.load(table(scattered(300), key=[f"k{n}" for n in range(300)], text="note"))
    assert store.team.archive(where={"id": {"$ne": "m0"}}) == 299
    for team in store.at_each_stage():
        assert ids(team.recall(vector=QUERY)) == ids(team.recall("note", mode="keyword")) == ["m0"]
        assert (team.count(), team.count(tiers=["archive"])) == (1, 299)
        assert ids(team.recall(vector=scattered(300)[7], k=1, tiers=["archive"])) == ["m7"]
    assert store.team.unarchive() == 299
    assert set(tiers(store.team).values()) == {"working"}


def test_a_session_is_read_whole_with_its_archived_events(team):
    team.open_session(id="s")
    for id in "ab":
        note(team, id, kind="event", event="action", session="s")
    team.close_session("s")
    assert team.archive("a") == 1
    assert ids(team.events("s")) == ["a", "b"]


def test_archiving_and_restoring_touch_just_the_scope_that_is_named(team):
    for user in ("", "ada", "bo"):
        note(team, "m", user=user)
    with refused(team, "needs an id"):
        team.archive(all_users=True)
    assert team.archive("m", user="ada") == 1
    assert team.count(user="bo", tiers=["archive"]) == team.unarchive(user="bo") == 0
    assert [memory.user for memory in team.list(all_users=True)] == ["", "bo"]


@pytest.mark.parametrize(
    "hide",
    [
        lambda team: team.compact(archive_after=DAY, delete_after=2 * DAY),
        lambda team: team.compact(keep=1),
        lambda team: team.compact(dedupe=True),
        lambda team: team.archive(where={"version": 1}),
    ],
    ids=["idle", "pruned", "duplicate", "asked"],
)
def test_nothing_hides_what_is_pinned_a_constraint_or_referred_to(team, clock, hide):
    protected = write_protected(team, text="the same")
    for id in ("plain", "latest"):
        note(team, id, text="the same")
    clock.now += 400 * DAY
    hide(team)
    assert "plain" in archived(team)
    assert not protected & archived(team)


def test_a_pinned_memory_is_kept_even_once_retracted(team, clock):
    note(team, "m", pinned=True)
    team.retract("m")
    team.policy("ephemeral")
    clock.now += 40 * DAY
    assert team.compact().counts == {}


def test_one_users_claim_protects_no_memory_of_anothers(team):
    for user in ("ada", "bo"):
        note(team, "m", user=user)
    note(team, "citing", user="ada", relations={"causes": "m"})
    assert [team.archive("m", user=user) for user in ("ada", "bo")] == [0, 1]


def test_the_ephemeral_preset_archives_after_7_idle_days_and_deletes_after_30(team, clock):
    team.policy("ephemeral")
    note(team, "m")
    for days, expected in [(6, "long_term"), (1, "archive"), (22, "archive"), (1, None)]:
        clock.now += days * DAY
        team.compact()
        assert tiers(team).get("m") == expected


def test_the_yearly_preset_archives_its_agents_memories_and_never_deletes(team, clock):
    team.policy("yearly", agent="ci")
    note(team, "own", agent="ci")
    note(team, "other")
    for days, expected in [(364, set()), (1, {"own"}), (4000, {"own"})]:
        clock.now += days * DAY
        team.compact()
        assert archived(team) == expected


def test_a_jump_of_the_clock_deletes_nothing_that_could_not_be_restored(team, clock):
    team.policy("ephemeral")
    note(team, "m")
    clock.now += 4000 * DAY
    assert [team.compact().counts for _ in range(2)] == [{"idle": 1}, {}]
    clock.now -= 4000 * DAY
    assert team.unarchive(reason="idle") == 1
    assert team.compact().counts == {}


def test_use_brings_back_what_a_pass_archived_but_not_what_a_caller_did(team, clock):
    team.policy("ephemeral")
    for id in ("idle", "asked"):
        note(team, id)
    team.archive("asked")
    clock.now += 8 * DAY
    team.compact()
    clock.now += HOUR
    assert len(team.recall(vector=QUERY, tiers=["archive"])) == 2
    team.compact()
    assert archived(team) == {"asked"}


def test_saying_an_archived_memory_again_makes_it_findable(team):
    team.archive(id := say(team, "note").id)
    assert say(team, "note").id == id
    assert ids(use(team, id)) == [id]


def test_erasing_reaches_the_archive_a_chain_of_deltas_and_use_records(store):
    team, state = store.team, " ".join(f"field{n}={n * n}" for n in range(60))
    team.open_session("s")
    for n, extra in enumerate(["", "zq7marker", ""]):
        note(team, f"c{n}", text=f"{state} {extra}", event="checkpoint", session="s")
    team.close_session("s")
    team.get("c1")
    team.get("c2")
    assert team.archive(where={"session": "s"}) == 3
    assert team.erase(where={"id": "c1"}).memories == 1
    store.reopen()
    assert [memory.text for memory in store.team.list(tiers=["archive"])] == [f"{state} "] * 2
    assert store.node.team("platform").usage.of([2, 3])["recalls"].tolist() == [0, 1]
    files = [path for path in store.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if b"zq7marker" in path.read_bytes()]
