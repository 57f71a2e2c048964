"""An agent that remembers what it is told, from one run to the next. It needs no LLM.

Usage: python examples/agent.py [HOST:PORT], then type statements and questions.
"""

import os
import sys

import recalld

AGENT, USER = "assistant", "ada"


def answer(pack: recalld.ContextPack) -> str:
    """A real agent would put `pack.text` in its model's prompt here."""
    return f"You told me: {pack.hits[0].text}" if pack.hits else "I don't know yet."


def converse(team: recalld.Team) -> None:
    if handoff := team.boot(agent=AGENT, user=USER).handoff:
        print(f"Last time: {handoff.text}")
    session = team.open_session(agent=AGENT, user=USER).id
    unanswered = []

    for line in filter(None, map(str.strip, sys.stdin)):
        if line.endswith("?"):
            pack = team.context(line, budget=400, where={"kind": "fact"}, agent=AGENT, user=USER)
            print(reply := answer(pack))
            team.append(session, "action", f"Asked: {line} Replied: {reply}", user=USER)
            if not pack.hits:
                unanswered.append(line)
        else:
            written = team.remember(line, agent=AGENT, user=USER)
            print("Noted." if written.action == "created" else "I knew that.")

    team.close_session(session, user=USER, open=unanswered)


if __name__ == "__main__":
    address = sys.argv[1] if sys.argv[1:] else "127.0.0.1:7411"
    with recalld.connect(address, api_key=os.getenv("RECALLD_API_KEY") or None) as db:
        converse(db.team("example"))
