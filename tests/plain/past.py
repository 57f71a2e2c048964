"""What time travel means."""

from tests.plain.storage import NEVER_STOOD


def memories_at(team, as_of=None, valid_at=None):
    found = []
    for story in team.stories.values():
        known = [memory for written, memory in story.log if as_of is None or written <= as_of]
        if valid_at is None:
            then = [memory for memory in known if memory["status"] not in NEVER_STOOD][-1:]
        else:
            then = _true_at({m["version"]: m for m in known}.values(), story.erased, valid_at)
        found += [memory for memory in then if memory["version"] not in story.erased]
    return found


def _true_at(versions, erased, moment):
    """The last thing known to have happened by then: a version began to hold, or ceased to.

    A version that becomes current replaces all that was known from its own time onwards.
    """
    happenings = []
    for memory in versions:
        start, status = memory["observed_at"], memory["status"]
        is_erased = memory["version"] in erased
        if status not in NEVER_STOOD:
            happenings = [(time, what) for time, what in happenings if time < start]
            happenings.append((start, [] if status == "wrong" else [memory | {"status": ""}]))
            if status == "outdated" and not is_erased:
                happenings.append((max(start, memory["ended_at"]), []))
        elif status == "late" and memory["was_true"] and not is_erased:
            happenings.append((start, [memory]))
    by_then = [happening for happening in happenings if happening[0] <= moment]
    return max(reversed(by_then), key=lambda happening: happening[0], default=(None, []))[1]
