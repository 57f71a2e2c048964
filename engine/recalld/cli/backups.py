"""The commands that take data out of a store, put it back, and check it."""

from pathlib import Path
from typing import Annotated

import typer

import recalld
from recalld.cli.groups import with_option_groups
from recalld.cli.output import AsJson, counted, print_result, sized
from recalld.cli.store import Store, TeamInStore, existing_team

Export = Annotated[Path, typer.Argument(metavar="FILE", help="A .parquet or .jsonl file.")]


@with_option_groups
def backup(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder on this machine.")],
    store: Store,
    as_json: AsJson = False,
) -> None:
    """Copy the whole store, as of one moment, while it serves."""
    with store.open() as client:
        made = client.backup(folder)
    print_result(made, [f'Backed up {sized(made.bytes)} to "{folder}".'], as_json)


def restore(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The backup.")],
    data: Annotated[Path, typer.Option(metavar="NEW", help="A new folder for the store.")],
    erasures: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A later erasure ledger, or a store or backup with one."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check a backup, and make a store of it."""
    from recalld.cli.compiling import announce_compiling

    with announce_compiling():
        done = recalld.restore(folder, data, erasures=erasures)
    again = (
        f"Deleted again: {counted(done.erased_memories, 'memory', 'memories')} and "
        f"{counted(done.dropped_teams, 'team', 'teams')}. "
        f"Revoked again: {counted(done.revoked_keys, 'key', 'keys')}."
    )
    back = "What was deleted or revoked after the backup is back. --erasures would prevent that."
    restored = f'Restored {counted(done.teams, "team", "teams")} to "{data}".'
    print_result(done, [restored, again if erasures else back], as_json)


@with_option_groups
def erasures(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An earlier copy is replaced.")],
    store: Store,
) -> None:
    """Copy the erasure ledger, which holds no text, for a restore."""
    with store.open() as client:
        client.save_erasures(file)


@with_option_groups
def export(file: Export, store: TeamInStore, as_json: AsJson = False) -> None:
    """Write a team to a file, with its vectors and history."""
    with store.open() as client:
        total = existing_team(client, store.team_name).export(file)
    print_result(total, [f"Exported {counted(total, 'memory', 'memories')}."], as_json)


@with_option_groups
def doctor(
    *,
    team: Annotated[str | None, typer.Option(metavar="NAME", help="Default: every team.")] = None,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Index anew even what seems sound.")
    ] = False,
    store: Store,
    as_json: AsJson = False,
) -> None:
    """Check a store, and rebuild what is derived.

    The status is 1 if there is damage that only a backup can mend.
    """
    with store.open() as client:
        found = client.doctor(team, rebuild=rebuild)
    records, teams = (
        counted(found.records, "record", "records"),
        counted(found.teams, "team", "teams"),
    )
    checked = f"Checked {records} in {teams}."
    verdict = "Restore it from a backup." if found.damage else "The store is sound."
    print_result(found, [checked, *found.repairs, *found.damage, verdict], as_json)
    if found.damage:
        raise typer.Exit(1)
