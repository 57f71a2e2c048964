"""What it means for two agents to disagree on a key."""

from datetime import timedelta

from tests.plain.storage import is_live

SOURCES = {"verified": 1.0, "observed": 0.8, "inferred": 0.6, "synthetic": 0.4}
CLOSE = 0.15


def lead(one, other):
    """Source counts most, then confidence, corroboration and recency."""
    ours, theirs = (min(each["observed_at"], each["recorded_at"]) for each in (one, other))
    recency = 1 - 0.5 ** (1 + abs(ours - theirs) / timedelta(days=30))
    is_newer = (ours, one["version"]) > (theirs, other["version"])
    total = SOURCES[one["source"]] - SOURCES[other["source"]]
    total += 0.5 * (one["confidence"] - other["confidence"])
    total += 0.4 * (0.5 ** other["corroborations"] - 0.5 ** one["corroborations"])
    return round(total + 0.2 * (recency if is_newer else -recency), 9)


def agree(one, other):
    return one["text"] == other["text"] != ""


def rivals_of(story, moment):
    versions = story.versions
    rivals = [versions[number] for number in story.current["rivals"] if number in versions]
    return [rival for rival in rivals if is_live(rival, moment)]


def still_open(current, others):
    return {m["version"] for m in others if not agree(current, m) and lead(current, m) < CLOSE}


def backed_by(claim, allies, is_echo):
    """A claim takes over the support of the same words, and adds its own voice if that is new."""
    for ally in filter(lambda ally: agree(claim, ally), allies):
        voices = ({ally["agent"]} | ally["witnesses"]) - {""}
        is_new = not is_echo and claim["agent"] not in voices | {""}
        if count := ally["corroborations"] + is_new:
            claim = claim | {
                "corroborations": max(count, claim["corroborations"]),
                "witnesses": (claim["witnesses"] | voices) - {claim["agent"]},
            }
    return claim


def contest(team, story, claim, is_dated, is_echo):
    """Returns the action, and the version that was written."""
    holder, rivals = story.current, rivals_of(story, team.clock())
    agent, observed = claim["agent"], claim["observed_at"]
    claim = claim | {"version": float("inf")}
    stands = is_live(holder, team.clock())
    is_opposed = stands and agent != holder["agent"]
    is_late = is_dated and observed < story.seen and holder["status"] != "wrong"
    knew_better = is_dated and any(
        rival["agent"] == agent and observed < rival["observed_at"] for rival in rivals
    )
    lost = {"status": "late", "was_true": observed < holder["observed_at"]}
    if knew_better or (is_late and not is_opposed):
        return "late", team.put(claim | lost)

    claim = backed_by(claim, rivals, is_echo)
    others = [rival for rival in rivals if rival["agent"] != agent]
    if is_opposed:
        was_seen_since = is_late and story.seen > holder["observed_at"]
        seen = dict.fromkeys(["observed_at", "recorded_at"] * was_seen_since, story.seen)
        margin = lead(claim, holder | seen)
        if margin < (CLOSE if is_late else 0):
            claim = team.put(claim | (lost if is_late else {"status": "outweighed"}))
            others = [rival for rival in others if not agree(rival, claim)]
            rivals = still_open(holder, others + [claim] * (margin > -CLOSE))
            team.amend(story, rivals=rivals)
            return "disputed" if claim["version"] in rivals else claim["status"], claim
        others.append(holder)
    claim = backed_by(claim, [holder] * stands, is_echo)
    claim = team.put(claim | {"rivals": still_open(claim, others)})
    return "disputed" if claim["rivals"] else "superseded", claim
