"""A team that has some of everything, and all that can be read of one."""

from recalld import Verify
from tests.data import DAY, QUERY, START, scattered


def write_story(team, clock=None):
    vectors = iter(scattered(30))

    def write(text, **fields):
        if clock:
            clock.now += DAY
        return team.remember(text, **{"vector": next(vectors), "agent": "ci"} | fields)

    write("Lives in Paris", key="city", user="ada")
    write("Lives in Rome", key="city", user="ada", metadata={"step": 2, "big": 2**70})
    write("Lives in Oslo", key="city", user="ada")
    write("Lives in Bern", key="city", user="ada", observed_at=START - DAY)
    team.erase(user="ada", where={"metadata.step": 2})
    for key in ("plan", "region"):
        write(f"The {key} is A", key=key, agent="docs")
        disputed = write(f"The {key} is B", key=key)
    team.rule(disputed.id, 1, "checked")
    team.refit()
    source = write("The log says \0 数据库", id="log", ttl=900 * DAY, pinned=True)
    write(
        "So it is down", id="guess", evidence=["log"], relations={"about": "log"}, source="inferred"
    )
    team.retract(source.id, "misread")
    write("Certificate is valid", vector=QUERY, verify=Verify("openssl", DAY), entities=["tls"])
    write(
        "Certificate is valid",
        vector=QUERY,
        verify=Verify("openssl", DAY),
        entities=["tls"],
        agent="docs",
    )
    write(None, vector=scattered(3), id="parts", agent="docs", user="bob", task="t7")
    for id in ("s1", "s2"):
        team.open_session(id, user="ada", agent="ci")
        team.append(id, "decision", f"Decided in {id}", vector=next(vectors), user="ada")
    team.close_session("s1", user="ada", outcome="success", done=["all"], vector=next(vectors))
    team.once("mail", user="ada")
    team.switch(task="secret", on=False)
    team.configure(language="german", stale_after=5 * DAY)


def readable(team, where=None):
    memories = list(team.list(all_users=True, with_vectors=True, where=where))
    times = [START + days * DAY for days in range(-2, 16)]
    options = {"vector": QUERY, "k": 50, "all_users": True, "recall_target": 1, "where": where}
    return {
        "memories": [(memory.to_dict(), memory.vector.tolist()) for memory in memories],
        "histories": [team.history(memory.id, user=memory.user) for memory in memories],
        "retracted": team.history("log"),
        "as of": [team.recall(as_of=time, **options) for time in times],
        "valid at": [team.recall(valid_at=time, **options) for time in times],
        "conflicts": team.conflicts(all_users=True),
        "rulings": team.rulings(all_users=True),
        "sessions": team.sessions(all_users=True),
        "boot": team.boot(agent="ci", user="ada").handoff,
        "settings": [getattr(team.stats(), name) for name in _SETTINGS],
    }


_SETTINGS = ("model", "language", "stale_after", "weights", "tasks_off")
