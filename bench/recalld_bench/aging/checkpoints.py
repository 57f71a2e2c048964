"""The bytes that a store holds for an agent's successive checkpoints, one after each step.

It counts the records' values, as RocksDB is given them. It leaves out vectors, keys, the index and
RocksDB's own compression of blocks.
"""

import json
from compression import zstd
from pathlib import Path

import recalld
from recalld.storage.database import Database
from recalld.storage.folder import DATABASE
from recalld.storage.ledger import stored_teams
from recalld.storage.records import Records
from recalld_bench.aging.results import WHOLE_RUN, CheckpointBytes
from recalld_bench.contender import scratch_folder
from recalld_bench.errors import BadFileError
from recalld_bench.runs import read_steps


def run_checkpoints(path: Path) -> dict[str, CheckpointBytes]:
    if not (steps := [json.dumps(step) for step in read_steps(path)]):
        raise BadFileError(f"{path} is a run with no steps.")
    windows = {WHOLE_RUN: len(steps), "the last 5 steps": 5, "the last step": 1}
    try:
        return {
            name: _measured(["\n".join(steps[: n + 1][-window:]) for n in range(len(steps))])
            for name, window in windows.items()
        }
    except recalld.InvalidArgumentError as error:
        raise BadFileError(f"{path} cannot be stored as checkpoints: {error}") from None


def _measured(texts: list[str]) -> CheckpointBytes:
    with scratch_folder() as folder:
        with recalld.open(folder) as db:
            team = db.team("checkpoints")
            session = team.open_session(agent="agent").id
            for text in texts:
                team.append(session, "checkpoint", text, vector=[1.0, 0.0])
        database = Database(Path(folder) / DATABASE, create=False)
        try:
            (state,) = stored_teams(database)
            prefix = b"t" + state.uid
            stored = sum(len(value) for _, value in database.scan("episodic", prefix))
            records = [record for _, record in Records(database, prefix).scan(0)]
        finally:
            database.close()
    alone = sum(len(zstd.compress(record)) for record in records)
    return CheckpointBytes(len(records), sum(map(len, records)), alone, stored)
