"""What storage means: a team is a dict from (user, id) to the current version of a memory."""

from itertools import count

from recalld import ConflictError
from tests.plain.matcher import matches

DEFAULTS = {
    **dict.fromkeys(("id", "text", "user", "task", "agent", "session", "key", "outcome"), ""),
    "kind": "fact",
    "source": "observed",
    "confidence": 1.0,
    "importance": 5,
    "pinned": False,
    "evidence": [],
    "entities": [],
    "metadata": {},
    "ttl": None,
}


class PlainTeam:
    def __init__(self, clock):
        self.memories = {}  # In the order of first writing.
        self._clock = clock
        self._writes = count()

    def remember(self, new_id=None, **fields):
        """`new_id` stands for the id that the engine makes up when it has none to keep."""
        now = self._clock()
        memory = DEFAULTS | {"observed_at": now, "recorded_at": now} | fields
        holder = self._holder_of_key(memory)
        if holder and memory["id"] not in ("", holder):
            raise ConflictError("the id and the key name two memories")
        memory["id"] = memory["id"] or holder or new_id
        identity = memory["user"], memory["id"]
        memory["version"] = self.memories.get(identity, {"version": 0})["version"] + 1
        memory["written"] = next(self._writes)
        self.memories[identity] = memory
        return memory

    def load(self, rows):
        before = self.memories.copy()
        try:
            return len([self.remember(**row) for row in rows])
        except ConflictError:
            self.memories = before
            raise

    def list(self, user="", all_users=False, task="", where=None):
        """A read sees its own scope and what is shared with it."""
        found = self._select({user, ""}, all_users, task and {task, ""}, where)
        return [m for m in found if not m["ttl"] or self._clock() < m["recorded_at"] + m["ttl"]]

    def get(self, id, user=""):
        return max(self.list(user, where={"id": id}), key=lambda m: m["user"], default=None)

    def forget(self, id=None, user="", all_users=False, task="", where=None):
        """A forget touches just the scope that it names, the expired included."""
        found = self._select({user}, all_users, task and {task}, where)
        return len(
            [self.memories.pop((m["user"], m["id"])) for m in found if id in (None, m["id"])]
        )

    def _select(self, users, all_users, tasks, where):
        return [
            memory
            for memory in self.memories.values()
            if (all_users or memory["user"] in users)
            and (not tasks or memory["task"] in tasks)
            and matches(memory, where or {})
        ]

    def _holder_of_key(self, memory):
        for other in self.memories.values() if memory["key"] else ():
            if all(other[field] == memory[field] for field in ("user", "task", "key")):
                return other["id"]
        return None
