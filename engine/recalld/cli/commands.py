"""Every command: where it is, and its line in the help. A run imports only the one it needs."""

from importlib import import_module
from typing import Any, NamedTuple

import typer


class Entry(NamedTuple):
    place: str
    summary: str  # The start of its own help. A test holds the two together.


SECTIONS = {
    "Memories": {
        "remember": Entry(".memories:remember", "Write a memory, and print its id."),
        "recall": Entry(".recalls:recall", "Print the memories that score best for a question."),
        "context": Entry(
            ".context:context", "Print standing memories and the best hits, for a prompt."
        ),
        "get": Entry(".memories:get", "Print every field of one memory."),
        "list": Entry(
            ".memories:list_memories", "Print memories in the order of their first writing."
        ),
        "count": Entry(".memories:count", "Print how many memories `list` would give."),
        "forget": Entry(
            ".removals:forget", "Delete by id or by filter, in just the scope that is named."
        ),
        "erase": Entry(
            ".removals:erase", "Delete by user or by filter, and remove the bytes from disk."
        ),
    },
    "Claims": {
        "correct": Entry(".claims:correct", "Write a memory's next version, and print its id."),
        "retract": Entry(".claims:retract", "Mark a memory as wrong, and flag what rests on it."),
        "verify": Entry(".claims:verify", "Report a check of a claim, which renews or refutes it."),
        "history": Entry(".claims:history", "Print every version of a memory, the oldest first."),
        "why": Entry(".claims:why", "Follow a memory's evidence back to its sources."),
        "due": Entry(".claims:due", "List the claims that are overdue for a check."),
        "undermined": Entry(
            ".claims:undermined", "List the memories that rest on a retracted one."
        ),
    },
    "Conflicts": {
        "conflicts": Entry(
            ".conflicts:conflicts", "List the open conflicts, each with all of its sides."
        ),
        "rule": Entry(".conflicts:rule", "Settle a conflict in favour of one version."),
        "rulings": Entry(".conflicts:rulings", "List the rulings, the oldest first."),
        "refit": Entry(".conflicts:refit", "Fit the weights that settle conflicts to the rulings."),
    },
    "Sessions": {
        "session": Entry(".sessions:app", "Open, append to, read and close sessions."),
        "boot": Entry(".context:boot", "Print the context pack for a session's start."),
        "once": Entry(".once:once", "Succeed for only the first call with a key, ever."),
    },
    "Lifecycle": {
        "compact": Entry(
            ".upkeep:compact", "Run a lifecycle pass now, and print what moved and why."
        ),
        "archive": Entry(
            ".upkeep:archive", "Take memories out of the live index, by id or by filter."
        ),
        "unarchive": Entry(".upkeep:unarchive", "Bring memories back from the archive."),
        "feedback": Entry(".upkeep:feedback", "Say which memories of a recall were used."),
        "usage": Entry(".upkeep:usage", "Print a memory's use, and the importance it has earned."),
        "topics": Entry(".upkeep:topics", "List the topics that passes have made."),
        "publish": Entry(
            ".upkeep:publish", "Copy a topic to another team, and print the copy's id."
        ),
    },
    "Traces": {
        "why-not": Entry(".recalls:why_not", "Name the stage at which a recall drops a memory."),
        "trace": Entry(".recalls:trace", "Print a past recall: its query, hits and runners-up."),
    },
    "Data in and out": {
        "backup": Entry(
            ".backups:backup", "Copy the whole store, as of one moment, while it serves."
        ),
        "restore": Entry(".backups:restore", "Check a backup, and make a store of it."),
        "erasures": Entry(
            ".backups:erasures", "Copy the erasure ledger, which holds no text, for a restore."
        ),
        "export": Entry(".backups:export", "Write a team to a file, with its vectors and history."),
        "import": Entry(".imports:import_file", "Take in a table, notes, chats or an export."),
        "doctor": Entry(".backups:doctor", "Check a store, and rebuild what is derived."),
    },
    "The store": {
        "serve": Entry(".serve:serve", "Serve a store over gRPC until SIGINT or SIGTERM."),
        "mcp": Entry(".mcp:mcp", "Give an MCP client tools to remember and recall."),
        "status": Entry(".status:status", "Print what a server holds and what it is doing."),
        "health": Entry(
            ".health:health", "Print what needs an operator's eye, in the store and each team."
        ),
        "key": Entry(".keys:app", "Make, list and revoke API keys."),
        "audit-log": Entry(".keys:audit_log", "Print who made which administrative calls."),
        "team": Entry(".teams:app", "List, inspect, reshape and delete teams."),
        "cluster": Entry(".cluster:app", "See and change which nodes hold which teams."),
        "prewarm": Entry(
            ".recalls:prewarm", "Have a server get ready for an agent's first recall."
        ),
        "demo": Entry(".demo:demo", "See age, scope and diversity change a real server's answers."),
        "bench": Entry("recalld_bench.cli:app", "Measure recalld on this machine."),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}


def load(name: str) -> Any:
    """The command, ready to parse its arguments."""
    module, _, member = COMMANDS[name].place.partition(":")
    command = getattr(import_module(module, __package__), member)
    parent = typer.Typer(rich_markup_mode=None)  # Plain help starts sooner.
    if isinstance(command, typer.Typer):
        parent.add_typer(command, name=name)
    else:
        parent.command(name)(command)
    return typer.main.get_group(parent).commands[name]
