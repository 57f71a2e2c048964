"""What storage means: a team is a dict from (user, id) to the story of a memory."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count

from recalld import ConflictError
from tests.plain.matcher import matches

DEFAULTS = {
    **dict.fromkeys(("id", "text", "user", "task", "agent", "session", "key", "outcome"), ""),
    "event": "",
    "kind": "fact",
    "source": "observed",
    "confidence": 1.0,
    "importance": 5,
    "pinned": False,
    "evidence": [],
    "entities": [],
    "metadata": {},
    "ttl": None,
    "verify": None,
}
NOTES = {
    "status": "current",
    "reason": "",
    "corroborations": 0,
    "witnesses": set(),
    "undermined_by": set(),
    "rivals": set(),  # Version numbers.
    **dict.fromkeys(("expires_at", "checked_at", "due_at")),
}
NEVER_STOOD, RETRACTED = ("late", "outweighed"), ("wrong", "outdated")


def name_of(memory):
    return memory["user"], memory["id"]


def is_live(memory, moment):
    has_expired = memory["expires_at"] is not None and memory["expires_at"] <= moment
    return not has_expired and memory["status"] not in RETRACTED


@dataclass
class Story:
    """A version is a dict that never changes. New notes make a new one, of the same number."""

    current: dict = None
    seen: datetime = None  # When the current version was last known to hold.
    log: list = field(default_factory=list)  # Each dict, after the time of its writing.
    erased: frozenset = frozenset()

    @property
    def versions(self):
        return {m["version"]: m for _, m in self.log if m["version"] not in self.erased}


class PlainTeam:
    """Every write wins. `PlainClaims` adds the rules by which one may not."""

    def __init__(self, clock):
        self.stories = {}  # In the order of first writing.
        self.clock = clock
        self.last_change = None
        self.ticks = count()

    @property
    def memories(self):
        return {name: story.current for name, story in self.stories.items()}

    @property
    def now(self):
        """Recorded time never runs backwards."""
        return max(self.clock(), self.last_change or self.clock())

    def remember(self, **fields):
        memory = self.stamped(fields)
        return self.put(memory | {"id": self.id_for(memory)})

    def load(self, rows):
        before = {name: replace(story, log=story.log[:]) for name, story in self.stories.items()}
        try:
            return len([self.remember(**row) for row in rows])
        except ConflictError:
            self.stories = before
            raise

    def list(self, user="", all_users=False, task="", where=None):
        return self.visible(self.memories.values(), self.clock(), user, all_users, task, where)

    def visible(self, memories, moment, user="", all_users=False, task="", where=None):
        """A read sees its own scope and what is shared with it."""
        found = _select(memories, {user, ""}, all_users, task and {task, ""}, where)
        return [memory for memory in found if is_live(memory, moment)]

    def named(self, memories, user="", all_users=False, task="", where=None):
        """A removal touches just the scope that it names, the expired included."""
        return _select(memories, {user}, all_users, task and {task}, where)

    def get(self, id, user=""):
        return max(self.list(user, where={"id": id}), key=lambda m: m["user"], default=None)

    def forget(self, id=None, **scope):
        found = self.named(self.memories.values(), **scope)
        return len([self.stories.pop(name_of(m)) for m in found if id in (None, m["id"])])

    def stamped(self, fields):
        now, clock = self.now, self.clock()
        memory = DEFAULTS | NOTES | {"observed_at": now, "recorded_at": now, "ended_at": None}
        memory |= fields
        if ttl := memory["ttl"]:
            memory["expires_at"] = clock + ttl
        if check := memory["verify"]:
            memory["due_at"] = min(memory["observed_at"], clock) + check.every
        return memory

    def id_for(self, memory):
        slot = [memory[field] for field in ("user", "task", "key")]
        for other in self.memories.values() if memory["key"] else ():
            if [other[field] for field in ("user", "task", "key")] == slot:
                if memory["id"] not in ("", other["id"]):
                    raise ConflictError("the id and the key name two memories")
                return other["id"]
        return memory["id"]

    def put(self, memory):
        """Add the next version. It becomes current unless its status says that it lost."""
        story = self.stories.setdefault(name_of(memory), Story())
        version = 1 + max((m["version"] for _, m in story.log), default=0)
        tick = next(self.ticks)
        cited = dict.fromkeys(memory["evidence"], tick)
        memory = memory | {"version": version, "born": tick, "written": tick, "cited": cited}
        story.log.append((self.now, memory))
        if memory["status"] not in NEVER_STOOD:
            story.current, story.seen = memory, memory["observed_at"]
        return memory

    def amend(self, story, **notes):
        if any(story.current[name] != value for name, value in notes.items()):
            story.current = story.current | notes | {"written": next(self.ticks)}
            story.log.append((self.now, story.current))
        return story.current


def _select(memories, users, all_users, tasks, where):
    return [
        memory
        for memory in memories
        if (all_users or memory["user"] in users)
        and (not tasks or memory["task"] in tasks)
        and matches(memory, where or {})
    ]
