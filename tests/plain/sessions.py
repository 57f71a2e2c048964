"""What sessions, guards and erasure mean."""

from recalld import ConflictError
from tests.plain.claims import PlainClaims
from tests.plain.storage import is_live, name_of


class PlainStore(PlainClaims):
    def __init__(self, clock):
        super().__init__(clock)
        self.sessions = {}  # By (user, id), in the order of opening.
        self.guards = set()

    def once(self, key, user=""):
        is_first = (user, key) not in self.guards
        self.guards.add((user, key))
        return is_first

    def open_session(self, id, user="", agent=""):
        new = {"agent": agent, "outcome": "", "summary_id": "", "closed": None}
        self.sessions.setdefault((user, id), new)
        if agent not in ("", self._open(user, id)["agent"]):
            raise ConflictError("it is another agent's")

    def append(self, session, user="", **fields):
        agent = self._open(user, session)["agent"]
        return self.write(session=session, user=user, agent=agent, kind="event", **fields)

    def close_session(self, id, user, outcome, done, vector, new_id):
        session = self._open(user, id)
        session |= {"closed": next(self.ticks), "outcome": outcome}
        if done:
            session["summary_id"] = new_id
            self.write(
                text=f"Outcome: {outcome}. Done: {'; '.join(done)}.",
                metadata={"done": done, "decided": [], "open": []},
                id=new_id,
                user=user,
                agent=session["agent"],
                session=id,
                kind="summary",
                outcome=outcome,
                vector=vector,
            )

    def handoff(self, user, agent):
        """The summary of the last session that left one."""
        left = [
            (session["closed"], story.current)
            for (owner, _), session in self.sessions.items()
            if owner == user
            and agent in ("", session["agent"])
            and (story := self.stories.get((user, session["summary_id"])))
            and is_live(story.current, self.clock())
        ]
        return max(left, key=lambda pair: pair[0], default=(None, None))[1]

    def erase(self, **scope):
        """Returns how many memories, derived ones, versions, sessions and guards went."""
        if scope.keys() == {"user"}:
            sessions = {name for name in self.sessions if name[0] == scope["user"]}
            guards = {name for name in self.guards if name[0] == scope["user"]}
            self.sessions = {n: s for n, s in self.sessions.items() if n not in sessions}
            self.guards -= guards
            return self.forget(**scope), 0, 0, len(sessions), len(guards)

        matched = self.named(self.memories.values(), **scope)
        doomed = self._doomed(scope)
        gone = [m for name, m in self.memories.items() if (name, m["version"]) in doomed]
        for memory in gone:
            del self.stories[name_of(memory)]
        versions = [(name, number) for name, number in doomed if name in self.stories]
        for name, number in versions:
            self.stories[name].erased |= {number}
        return len(matched), len(gone) - len(matched), len(versions), self._leave_sessions(gone), 0

    def _doomed(self, scope):
        """The versions that match, and the summaries and inferences that rest on those."""
        versions = [m for story in self.stories.values() for m in story.versions.values()]
        doomed = {(name_of(m), m["version"]) for m in self.named(versions, **scope)}
        derived = [
            memory
            for memory in self.named(versions, scope.get("user", ""), "all_users" in scope)
            if memory["kind"] == "summary" or memory["source"] in ("inferred", "synthetic")
        ]
        while True:
            more = {
                (name_of(memory), memory["version"])
                for memory in derived
                for id in memory["evidence"]
                if (source := self.source_of(memory, id))
                for number in (source.current["version"], self.cited_version(memory, id))
                if (name_of(source.current), number) in doomed
            }
            if more <= doomed:
                return doomed
            doomed |= more

    def _leave_sessions(self, gone):
        """A session's outcome goes with its summary, and the session with its last memory."""
        left, before = (
            {(m["user"], m["session"]) for m in self.memories.values()},
            len(self.sessions),
        )
        for memory in gone:
            session = self.sessions.get(name := (memory["user"], memory["session"]))
            if session and session["summary_id"] == memory["id"]:
                session |= {"outcome": "", "summary_id": ""}
            if session and name not in left:
                del self.sessions[name]
        return before - len(self.sessions)

    def _open(self, user, id):
        session = self.sessions.get((user, id))
        if session is None or session["closed"] is not None:
            raise ConflictError("no such session is open")
        return session
