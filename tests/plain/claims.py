"""What it means to repeat, correct, retract, check and rule on a claim."""

import numpy as np

from recalld import ConflictError
from tests.plain import disputes
from tests.plain.storage import DEFAULTS, NEVER_STOOD, RETRACTED, PlainTeam, is_live, name_of

_SAID = [name for name in DEFAULTS if name not in ("id", "agent", "session", "evidence")]
_KEPT = [name for name in _SAID if name not in ("text", "source", "confidence")]


def _what_it_says(memory, fields):
    if memory["text"] and memory["kind"] != "event":
        vectors = np.asarray(memory["vector"]).tobytes()
        return [memory[name] for name in _SAID], fields.get("observed_at"), vectors
    return None


class PlainClaims(PlainTeam):
    def __init__(self, clock):
        super().__init__(clock)
        self.shown = set()  # An agent, and the birth of a version that it has been shown.
        self.rulings = []  # The first version of the memory, the winner and the losers.

    def remember(self, **fields):
        return self.write(**fields)[1]

    def write(self, new_id=None, if_version=None, **fields):
        """Returns the action and the version. `new_id` is the id that the engine made up."""
        claim, is_dated = self.stamped(fields), "observed_at" in fields
        claim["says"] = _what_it_says(claim, fields)
        may_yield = not claim["id"] and if_version is None
        for story in reversed(self.stories.values()) if may_yield and claim["says"] else ():
            if story.current["says"] == claim["says"] and is_live(story.current, self.clock()):
                return self._repeat(story, claim, is_dated)

        claim["id"] = self.id_for(claim) or new_id
        story = self.stories.get(name_of(claim))
        self._check_version(story, if_version)
        claim["undermined_by"] = self._retracted_under(claim, claim["evidence"])
        if story and may_yield:
            return disputes.contest(self, story, claim, is_dated, self._is_echo(story, claim))
        return "superseded" if story else "created", self.put(claim)

    def correct(self, id, user="", **fields):
        before = self._own(user, id).current
        kept = {"event": ["session", "observed_at"], "summary": ["session"]}.get(before["kind"], [])
        return self.write(**{name: before[name] for name in ["id", *_KEPT, *kept]} | fields)

    def retract(self, id, reason="", user="", outdated=False, if_version=None):
        story = self._own(user, id, if_version)
        if outdated and story.current["status"] == "wrong":
            raise ConflictError("it was never true")
        for other in self._resting_on({(user, id)}):
            if other.current["status"] not in RETRACTED:
                self.amend(other, undermined_by=other.current["undermined_by"] | {id})
        ended_at = story.current["ended_at"] or self.now
        status = "outdated" if outdated else "wrong"
        retracted = self.amend(story, status=status, reason=reason, ended_at=ended_at)
        if rivals := disputes.rivals_of(story, self.clock()):
            *others, heir = sorted(rivals, key=lambda rival: rival["version"])
            self._restate(heir, disputes.still_open(heir, others))
        return retracted

    def verify(self, id, reason="", user="", refuted=False, if_version=None):
        if refuted:
            return self.retract(id, reason, user, True, if_version)
        story = self._own(user, id, if_version)
        if not is_live(story.current, self.clock()):
            raise ConflictError("only what stands can be renewed")
        check, story.seen = story.current["verify"], max(story.seen, self.now)
        due_at = check and self.clock() + check.every
        notes = {"checked_at": self.now, "due_at": due_at, "undermined_by": set()}
        return self.amend(story, reason=reason, **notes)

    def rule(self, id, winner, user=""):
        story = self._own(user, id)
        sides = [story.current, *disputes.rivals_of(story, self.clock())]
        losers = {side["version"] for side in sides} - {winner}
        version = story.versions.get(winner)
        if not (losers and version and is_live(version, self.clock())):
            raise ConflictError("there is nothing to rule on")
        self.id_for(version)
        self.rulings.append((story.log[0][1], winner, losers))
        if version is story.current:
            return self.amend(story, rivals=set())
        return self._restate(version, set())

    def _restate(self, version, rivals):
        doubts = version["undermined_by"] | self._retracted_under(version, version["evidence"])
        notes = {"status": "current", "rivals": rivals, "undermined_by": doubts}
        return self.put(version | notes | {"recorded_at": self.now})

    def kept_rulings(self):
        """They go with their memory, and with any version that they name."""
        return [
            (*name_of(first), winner, losers)
            for first, winner, losers in self.rulings
            if (story := self.stories.get(name_of(first)))
            and story.log[0][1] is first
            and not story.erased & {winner, *losers}
        ]

    def as_read(self, memory):
        """A version with the notes that a read works out."""
        story, clock, status = self.stories[name_of(memory)], self.clock(), memory["status"]
        rivals = {rival["version"] for rival in disputes.rivals_of(story, clock)}
        if memory["version"] != story.current["version"]:
            status = "superseded" if status == "current" else status
            status, rivals = "rival" if memory["version"] in rivals else status, set()
        elif status == "current" and not is_live(memory, clock):
            status = "expired"
        overdue = memory["due_at"] is not None and memory["due_at"] <= clock
        return memory | {"status": status, "rivals": rivals, "overdue": overdue}

    def source_of(self, citing, id):
        """An id names the same user's memory, else the shared one."""
        return self.stories.get((citing["user"], id)) or self.stories.get(("", id))

    def cited_version(self, citing, id):
        """The number of the version that was current when it was cited, or else the first."""
        stood = (m for _, m in self.source_of(citing, id).log if m["status"] not in NEVER_STOOD)
        return max((m["version"] for m in stood if m["born"] < citing["cited"][id]), default=1)

    def why(self, user, id):
        """(depth, id, version or None), breadth first."""
        grounds, seen = [(0, id, self.stories[user, id].current)], {(user, id)}
        for depth, _, citing in grounds:
            for id in citing["evidence"] if citing else ():
                story = self.source_of(citing, id)
                if (name := name_of(story.current) if story else (citing["user"], id)) not in seen:
                    seen.add(name)
                    source = story and story.versions.get(self.cited_version(citing, id))
                    grounds.append((depth + 1, id, source))
        return grounds

    def _repeat(self, story, claim, is_dated):
        held, agent, is_echo = story.current, claim["agent"], self._is_echo(story, claim)
        fresh = [
            id
            for id in dict.fromkeys(claim["evidence"])
            if id not in [held["id"], *held["evidence"]] and not self._retracted_under(held, [id])
        ]
        witness = set() if is_echo else {agent} - {"", held["agent"]} - held["witnesses"]
        counts = bool(fresh or witness)
        notes = {
            "corroborations": held["corroborations"] + counts,
            "witnesses": held["witnesses"] | witness,
            "evidence": held["evidence"] + fresh,
            "cited": held["cited"] | dict.fromkeys(fresh, next(self.ticks)),
            "expires_at": claim["expires_at"],
        }
        rivals = [r for r in disputes.rivals_of(story, self.clock()) if r["agent"] != agent]
        self.amend(story, **notes, rivals=disputes.still_open(held | notes, rivals))
        if not is_dated and (counts or not is_echo):
            story.seen = max(story.seen, self.now)
        return "corroborated" if counts else "repeated", story.current

    def _is_echo(self, story, claim):
        was_shown = (claim["agent"], story.current["born"]) in self.shown
        return was_shown or set(claim["evidence"]) == {story.current["id"]}

    def _own(self, user, id, if_version=None):
        if (user, id) not in self.stories:
            raise ConflictError("there is no such memory in this scope")
        self._check_version(self.stories[user, id], if_version)
        return self.stories[user, id]

    def _check_version(self, story, expected):
        found = story.current["version"] if story and is_live(story.current, self.clock()) else 0
        if expected not in (None, found):
            raise ConflictError("another version is current")

    def _retracted_under(self, citing, ids):
        found = set()
        for id in ids:
            if (story := self.source_of(citing, id)) and name_of(story.current) != name_of(citing):
                found |= story.current["undermined_by"]
                found |= {id} if story.current["status"] in RETRACTED else set()
        return found

    def _resting_on(self, names):
        citing = {
            name: story
            for name, story in self.stories.items()
            for id in story.current["evidence"]
            if name not in names
            and (source := self.source_of(story.current, id))
            and name_of(source.current) in names
        }
        return [*citing.values(), *self._resting_on(names | citing.keys())] if citing else []
