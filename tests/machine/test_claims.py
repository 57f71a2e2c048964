"""However claims are made, disputed and erased, the engine and its twin tell the same story."""

from datetime import timedelta

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule

from recalld import Verify
from tests.data import DAY, HOUR, START, scattered
from tests.machine.lockstep import Lockstep
from tests.plain.past import memories_at
from tests.plain.recall import ranking
from tests.plain.storage import name_of

SECOND, MINUTE = timedelta(seconds=1), timedelta(minutes=1)
CITIES = ["Oslo", "Lima", "Kyoto"]
QUERY, *_VECTORS = scattered(1 + len(CITIES), dimension=8)
VECTOR_OF = dict(zip(CITIES, _VECTORS, strict=True))
# The clock moves by whole minutes. Observations and probes fall between, and so tie with neither.
OBSERVED = [START + days * DAY + 17 * SECOND for days in (-1, -40, -3, 0, 1, 45)]

PICKS = st.integers(0, 11)
TEXTS = st.sampled_from(CITIES)
USERS = st.sampled_from(["ada", ""])
AGENTS = st.sampled_from(["scout", "ci", "auditor", ""])
SESSIONS = st.sampled_from(["s1", "s2"])
CITED = st.lists(PICKS, max_size=2)
VERSIONS = st.none() | st.integers(0, 3)
GROUNDS = {
    "source": st.sampled_from(["inferred", "verified", "synthetic"]),
    "confidence": st.sampled_from([0.37, 0.9]),
    "observed_at": st.sampled_from(OBSERVED),
}
SHELF_LIVES = st.sampled_from(
    [{}, {}, {}, {"ttl": 10 * HOUR}, {"verify": Verify("look", 10 * HOUR)}, {"kind": "summary"}]
)
NAMES = st.sampled_from(
    [{"id": "a"}, {}, {"id": "b"}, {"key": "city"}, {"id": "a", "key": "city"}, {"key": "plan"}]
)
FILTERS = st.sampled_from(
    [
        {"agent": "ci"},
        {"version": 1, "key": "city"},
        {"source": "verified"},
        {"id": "a", "version": 1},
        {"evidence": "b"},
        {"session": "s1", "kind": "summary"},
    ]
)
REACHES = st.sampled_from([{"user": "ada"}, {"user": ""}, {"all_users": True}])


def some(fields):
    """Mostly few of them, so that claims often match."""
    return st.lists(st.sampled_from(sorted(fields)), max_size=2).flatmap(
        lambda names: st.fixed_dictionaries({name: fields[name] for name in names})
    )


def saying(text):
    return {"text": text, "vector": VECTOR_OF[text]}


with_memories = precondition(lambda self: self.twin.stories)


class Claims(Lockstep):
    def __init__(self):
        super().__init__()
        self.said, self.moments, self.steps = [], [START], 0

    def picked(self, pick):
        """The most recently changed first."""
        memories = sorted(self.twin.memories.values(), key=lambda memory: -memory["written"])
        return dict(zip(("user", "id"), name_of(memories[pick % len(memories)]), strict=True))

    def cited(self, picks):
        return [self.picked(pick)["id"] if self.twin.stories else "b" for pick in picks]

    def say(self, **fields):
        self.write(**fields)
        self.said.append({name: fields[name] for name in fields.keys() - {"id", "if_version"}})

    def both(self, *args, **kwargs):
        self.steps += 1
        self.store.clock.now += MINUTE * bool(self.steps % 3)  # Some changes share an instant.
        self.moments.append(self.twin.now)
        return super().both(*args, **kwargs)

    @initialize(claims=st.lists(st.tuples(TEXTS, AGENTS, some(GROUNDS)), min_size=3, max_size=3))
    def begin(self, claims):
        self.say(id="b", **saying("Oslo"))
        self.say(id="a", user="ada", evidence=["b"], source="inferred", **saying("Lima"))
        for text, agent, grounds in claims:
            self.claim_the_key(text, agent, grounds, {})
        self.open_session("s1", "ada", "scout")

    @rule(text=TEXTS, agent=AGENTS, grounds=some(GROUNDS), life=SHELF_LIVES)
    def claim_the_key(self, text, agent, grounds, life):
        self.say(key="city", user="ada", agent=agent, **saying(text), **grounds, **life)

    @rule(
        fields=st.tuples(NAMES, TEXTS.map(saying), some(GROUNDS), SHELF_LIVES),
        who=st.fixed_dictionaries({"user": USERS, "agent": AGENTS}),
        cited=CITED,
        version=VERSIONS,
    )
    def claim_anything(self, fields, who, cited, version):
        name, said, grounds, life = fields
        guard = {"if_version": version} if name else {}
        self.say(**name, **said, **grounds, **life, **who, **guard, evidence=self.cited(cited))

    @rule(pick=PICKS, agent=AGENTS, cited=CITED, after_recalling=st.booleans())
    def say_again(self, pick, agent, cited, after_recalling):
        if after_recalling and agent:
            self.store.team.recall(vector=QUERY, k=100, all_users=True, agent=agent)
            self.twin.shown |= {(agent, m["born"]) for m in self.twin.list(all_users=True)}
        again = self.said[~pick % len(self.said)]
        self.write(**again | {"agent": agent, "evidence": self.cited(cited)})

    @with_memories
    @rule(pick=PICKS, text=TEXTS, grounds=some(GROUNDS), cited=CITED, version=VERSIONS)
    def correct(self, pick, text, grounds, cited, version):
        fields = self.picked(pick) | saying(text) | grounds
        self.write("correct", **fields, evidence=self.cited(cited), if_version=version)

    @with_memories
    @rule(pick=PICKS, outdated=st.booleans(), version=VERSIONS)
    def retract(self, pick, outdated, version):
        self.judge("retract", pick, reason="no", outdated=outdated, if_version=version)

    @with_memories
    @rule(pick=PICKS, refuted=st.sampled_from([False, False, True]))
    def verify(self, pick, refuted):
        self.judge("verify", pick, reason="looked", refuted=refuted)

    @with_memories
    @rule(pick=st.integers(0, 1), back=st.integers(0, 3))
    def rule_on(self, pick, back):
        story = self.twin.stories[name_of(self.picked(pick))]
        self.judge("rule", pick, winner=max(max(story.versions) - back, 1))

    def judge(self, method, pick, **arguments):
        answer, expected = self.alike(method, **self.picked(pick), **arguments)
        if answer:
            self.assert_same([answer], [expected])

    @with_memories
    @rule(pick=PICKS)
    def forget(self, pick):
        assert self.alike("forget", **self.picked(pick)) == (1, 1)

    @rule(reach=REACHES, where=FILTERS | FILTERS | st.none())
    def erase(self, reach, where):
        receipt, expected = self.alike(
            "erase", **reach | {"where": where} if where else {"user": "ada"}
        )
        counts = receipt.memories, receipt.derived, receipt.versions
        assert (*counts, receipt.sessions, receipt.guards) == expected
        assert not receipt.pending

    @rule(id=SESSIONS, user=USERS, agent=AGENTS)
    def open_session(self, id, user, agent):
        self.alike("open_session", id, user=user, agent=agent)

    @rule(session=SESSIONS, text=TEXTS)
    def append(self, session, text):
        self.write("append", session=session, user="ada", event="action", **saying(text))

    @rule(id=SESSIONS, done=st.lists(TEXTS, max_size=2))
    def close_session(self, id, done):
        self.store.clock.now += MINUTE
        given = {"user": "ada", "outcome": "success", "done": done, "vector": QUERY}

        def close(session):
            self.twin.close_session(id, **given, new_id=session and session.summary_id)

        self.both("close_session", close, id, **given)

    @rule(key=st.sampled_from(["pay", "mail"]), user=USERS)
    def once(self, key, user):
        answer, expected = self.alike("once", key, user=user)
        assert answer is expected

    @rule()
    def compact(self):
        """The twin has no tiers, and need not be told."""
        steps = self.store.team.compact().steps
        assert {step.target for step in steps} <= {"episodic", "working", "long_term"}

    @rule(jump=st.sampled_from([11 * HOUR, -11 * HOUR, 2 * DAY, 40 * DAY, 91 * DAY]))
    def move_the_clock(self, jump):
        self.store.clock.now += jump

    @invariant()
    def histories_and_grounds_agree(self):
        for (user, id), story in self.twin.stories.items():
            self.assert_same(self.store.team.history(id, user=user), story.versions.values())
            if story.current["evidence"]:
                grounds = self.store.team.why(id, user=user).grounds
                assert [(g.depth, g.id, g.memory and g.memory.version) for g in grounds] == [
                    (depth, id, memory and memory["version"])
                    for depth, id, memory in self.twin.why(user, id)
                ]

    @invariant()
    def what_needs_attention_agrees(self):
        team, memories = self.store.team, self.twin.list(user="ada")
        lists = {"rivals": team.conflicts, "overdue": team.due, "undermined_by": team.undermined}
        for note, listed in lists.items():
            expected = [memory for memory in memories if self.twin.as_read(memory)[note]]
            self.assert_same(listed(user="ada"), expected)
        rulings = [(r.user, r.id, r.winner, set(r.losers)) for r in team.rulings(all_users=True)]
        assert rulings == self.twin.kept_rulings()

    @invariant()
    def recall_agrees_at_any_time(self):
        # Probes that move with the steps cover more of the past than any one that was drawn.
        moments = [*self.moments, *OBSERVED]
        as_of, valid_at = (
            moments[turn * self.steps % len(moments)].replace(second=30) for turn in (3, 5)
        )
        for past in (
            {},
            {"as_of": as_of},
            {"valid_at": valid_at},
            {"as_of": as_of, "valid_at": valid_at},
        ):
            now = past.get("valid_at") or past.get("as_of") or self.store.clock()
            memories = self.twin.visible(memories_at(self.twin, **past), now, user="ada")
            hits = self.store.team.recall(vector=QUERY, k=100, user="ada", recall_target=1, **past)
            assert len(hits) == len(memories), past
            expected = {(*name_of(m), m["version"]): s for s, _, m in ranking(memories, QUERY, now)}
            found = {(hit.user, hit.id, hit.version): hit.score for hit in hits}
            assert found == pytest.approx(expected, rel=1e-6), past

    @invariant()
    def sessions_agree(self):
        team, twin = self.store.team, self.twin
        assert [
            (s.user, s.id, s.agent, s.outcome, s.summary_id, s.closed_at is None)
            for s in reversed(team.sessions(all_users=True))
        ] == [
            (*name, s["agent"], s["outcome"], s["summary_id"], s["closed"] is None)
            for name, s in twin.sessions.items()
        ]
        events = twin.list(user="ada", where={"session": "s1", "event": "action"})
        self.assert_same(team.events("s1", user="ada"), events)
        boot = team.boot(user="ada", agent="scout", budget=10_000)
        assert (boot.handoff and boot.handoff.id) == (twin.handoff("ada", "scout") or {}).get("id")
        twin.shown |= {("scout", twin.memories[hit.user, hit.id]["born"]) for hit in boot.hits}


TestClaims = Claims.TestCase
TestClaims.settings = settings(stateful_step_count=30)
