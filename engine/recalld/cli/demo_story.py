"""What the demo adds for the inspector: a history, a conflict, a retraction and a session."""

from datetime import datetime, timedelta

import recalld


def tell_story(team: recalld.Team, now: datetime) -> None:
    def ago(days: int) -> datetime:
        return now - timedelta(days)

    _change_the_database(team, now)
    for days, agent, day in ((4, "release", "Monday"), (2, "scout", "Wednesday")):
        text = f"The change freeze starts on {day}."
        team.remember(text, key="freeze", agent=agent, observed_at=ago(days))

    team.remember("Disk usage on db-1 is at 97%.", id="disk-alert", kind="event", agent="monitor")
    guess = "db-1 needs a larger disk."
    team.remember(guess, id="larger-disk", source="inferred", evidence=["disk-alert"], agent="sre")
    team.recall("Does db-1 need more space?", k=3, agent="planner")
    team.retract("disk-alert", "The alert was for db-2.")

    check = recalld.Verify(how="openssl x509 -enddate", every=timedelta(30))
    team.remember("The API's certificate is valid.", verify=check, observed_at=ago(45))
    _hold_a_session(team)


def _change_the_database(team: recalld.Team, now: datetime) -> None:
    team.remember(
        "The staging upgrade passed, and the server reports 16.4.",
        id="upgrade-log",
        kind="event",
        agent="ci",
        observed_at=now - timedelta(3),
    )
    for days, version, evidence in ((400, 14, []), (120, 15, []), (3, 16, ["upgrade-log"])):
        team.remember(
            f"Staging's database is Postgres {version}.",
            id="staging-db",
            key="staging-db",
            agent="release",
            evidence=evidence,
            observed_at=now - timedelta(days),
        )


def _hold_a_session(team: recalld.Team) -> None:
    id = team.open_session("night-upgrade", agent="release", user="oncall").id
    team.recall("Which database does staging use?", k=3, user="oncall", agent="release", session=id)
    team.append(id, "decision", "Upgrade the replica before the primary.", user="oncall")
    team.append(id, "failure", "The primary timed out during its checkpoint.", user="oncall")
    team.close_session(
        id,
        user="oncall",
        outcome="partial",
        done=["Upgraded the replica"],
        decided=["Replicas go first"],
        open=["Upgrade the primary"],
    )
