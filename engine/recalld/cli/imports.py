"""The command that takes a file into a team: an export, or a table, notes or chats."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from recalld import Team
from recalld.cli.groups import with_option_groups
from recalld.cli.output import AsJson, counted, note, print_each, print_fields, print_result
from recalld.cli.progress import progress_bar
from recalld.cli.store import Embedding, TeamInStore
from recalld.cli.values import name_option, repeatable_option
from recalld.importers.options import DateOrder, Format, Options
from recalld.importers.report import Report
from recalld.model.errors import InvalidArgumentError

_Target = AbstractContextManager[Team] | None  # Not yet opened. None for a dry run.
File = Annotated[Path, typer.Argument(metavar="FILE", help="The file, on this machine.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Print the file's memories, and open no store.")
]


@dataclass(frozen=True)
class Reading(Options):
    user: Annotated[str | None, name_option("The user of each row that names none.")] = None
    shared: Annotated[
        bool, typer.Option("--shared", help="Share such rows, though they may be private.")
    ] = False
    agent: Annotated[str | None, name_option("The author of each row that names none.")] = None
    mapping: Annotated[
        list[str] | None,
        repeatable_option("FIELD=COLUMN", "Where a field is. FIELD= for nowhere.", "--map"),
    ] = None
    drop: Annotated[list[str] | None, repeatable_option("COLUMN", "Leave this out.")] = None
    dates: Annotated[DateOrder | None, typer.Option(help="The order in 01/02/03.")] = None
    zone: Annotated[
        str | None, name_option("For times that name none: Europe/Berlin. Default: UTC.")
    ] = None
    format: Annotated[Format | None, typer.Option(help="Default: by the file's ending.")] = None
    encoding: Annotated[str | None, name_option("Such as cp1252. Default: UTF-8.")] = None
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Name the bad rows, and import the rest.")
    ] = False


@with_option_groups
def import_file(
    *,
    file: File,
    reading: Reading,
    dry_run: DryRun = False,
    store: TeamInStore,
    embedding: Embedding,
    as_json: AsJson = False,
) -> None:
    """Take in a table, notes, chats or an export.

    It reads CSV, JSON, JSON Lines, Parquet and Markdown, and the files of Mem0, ChatGPT and the MCP
    memory server. It only adds, so run it again to finish an import that was stopped.
    """
    from recalld.client import exports  # Arrow takes a tenth of a second to import.

    if file.exists() and not file.is_file():
        raise InvalidArgumentError(
            f'"{file}" is a folder or a pipe. Import one saved file at a time.'
        )
    if not file.exists():
        raise InvalidArgumentError(f'there is no file "{file}".')
    opened = None if dry_run else store.open_team(embedding, create=True)
    if not exports.is_export(file):
        report = _take_file(file, reading, opened, as_json)
    elif reading == Reading():
        report = _take_export(file, opened, as_json)
    else:
        raise InvalidArgumentError(
            f'"{file}" is an export of recalld, which is imported as it is. Leave out the '
            "options that say how to read a file."
        )
    if dry_run or not as_json:
        _note_details(report)
    if dry_run:
        note(f"It holds {counted(report.rows, 'memory', 'memories')}. Nothing was imported.")
    else:
        known = f" The team already had {report.known:,}." if report.known else ""
        imported = counted(report.imported, "new memory", "new memories")
        print_result(report, [f"Imported {imported}.{known}"], as_json)


def _take_file(file: Path, reading: Reading, opened: _Target, as_json: bool) -> Report:
    from recalld.importers.job import Job

    with Job(file, reading, on_bad_row=note) as job:
        with progress_bar("Reading", job.share_read):
            job.read()
        if opened is None:
            print_each(job.preview(), _print_memory, as_json, if_none="")
        else:
            with opened as team, progress_bar("Importing", job.share_loaded):
                job.load(team)
    return job.report


def _take_export(file: Path, opened: _Target, as_json: bool) -> Report:
    from recalld.client import exports

    report, share = Report(), 0.0

    def advance(done: int, total: int) -> None:
        nonlocal share
        report.rows, share = total, done / max(total, 1)

    if opened is None:
        report.rows = sum(len(page.memories) for page in exports.pages_in(file))
        print_result(report, [], as_json)
    else:
        with opened as team, progress_bar("Importing", lambda: share):
            report.imported = team.import_file(file, progress=advance)
        report.known = report.rows - report.imported
    return report


def _print_memory(fields: dict[str, Any]) -> None:
    vector = {"vector": f"{len(fields['vector'])} numbers"} if "vector" in fields else {}
    print_fields(fields | vector, as_json=False)
    typer.echo()


def _note_details(report: Report) -> None:
    if report.columns:
        pairs = (f'{field} from "{column}"' for column, field in report.columns.items())
        note(f"Took {', '.join(pairs)}.")
    for remark, rows in report.notes.items():
        some = "as at" if rows.count > len(rows.places) else "at"
        note(f"{remark}: {rows.count:,}, {some} {'; '.join(rows.places)}.")
    if report.shared:
        note(f"Shared with the whole team: {report.shared:,} of {report.rows:,}.")
