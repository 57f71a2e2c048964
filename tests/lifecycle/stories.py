"""What the lifecycle's tests write, and how they look at the outcome."""

from tests.data import say

TIERS = ["episodic", "working", "long_term", "archive"]


def note(team, id, **fields):
    return say(team, fields.pop("text", f"note {id}"), id=id, **fields)


def tiers(team):
    """By id. Listing is no use of a memory, as `get` is."""
    return {memory.id: memory.tier for memory in team.list(all_users=True, tiers=TIERS)}


def archived(team):
    return {memory.id for memory in team.list(all_users=True, tiers=["archive"])}


def use(team, id, **options):
    return team.recall("note", mode="keyword", where={"id": id}, **options)


def made(team, kind):
    return list(team.list(all_users=True, where={"metadata.made_by": kind}))


def write_episode(team, session="s", count=6, **fields):
    """Long enough for a digest. No session is opened, so it ends after a quiet day."""
    for n in range(count):
        text = " ".join(f"Step {n} moved crate{n}x{m} to the Porto yard." for m in range(8))
        note(team, f"{session}{n}", text=text, kind="event", session=session, **fields)


def write_protected(team, **fields):
    """Returns the ids that nothing may hide. The memory "citing" is not among them."""
    team.open_session("open")
    note(team, "pinned", pinned=True, **fields)
    note(team, "constraint", kind="constraint", **fields)
    note(team, "in-session", session="open", **fields)
    note(team, "cited", **fields)
    note(team, "related", **fields)
    note(team, "citing", user="ada", evidence=["cited"], relations={"causes": "related"})
    return {"pinned", "constraint", "in-session", "cited", "related"}
