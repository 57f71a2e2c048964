"""Damaged files: what is derived is rebuilt, and damage to the truth is reported."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from random import Random

import recalld
from recalld import Client, CorruptionError
from recalld_bench.soak.endpoint import MockEndpoint, mock_endpoint
from recalld_bench.soak.model import Model
from recalld_bench.soak.rig import TEAM, BrokenPromiseError, Figures, Rig, require

Harm = Callable[[Path, Random], object]


def flip_a_bit(path: Path, random: Random) -> None:
    content = bytearray(path.read_bytes())
    content[random.randrange(len(content))] ^= 1 << random.randrange(8)
    path.write_bytes(content)


def truncate(path: Path, random: Random) -> None:
    content = path.read_bytes()
    path.write_bytes(content[: random.randrange(len(content))])


def delete(path: Path, _: Random) -> None:
    path.unlink()


HARMS: tuple[Harm, ...] = (flip_a_bit, truncate, delete)
_MOST_ROWS = 2000  # The store is copied and read whole for each case.


def run(rig: Rig) -> Figures:
    model, random = Model(rig.seed, min(rig.sizes.rows, _MOST_ROWS)), Random(rig.seed)
    outcomes: Counter[str] = Counter()
    with mock_endpoint() as endpoint:
        with rig.server(*endpoint.options) as server:
            model.fill(server.team)
            server.db.team("texts").remember("tea")
            server.db.team("texts").recall("tea")
            model.eraser.erase_next()  # It leaves tables and a query cache, and the rest a log.
            model.advance(server.team)
            server.team.forget("none", user="steady")
        for path, harm in islice(cycle(_cases(rig.data)), rig.sizes.cases):
            copy = shutil.copytree(rig.data, rig.folder / "copy")
            harm(copy / path, random)
            try:
                outcomes[_judge(copy, path, model, endpoint)] += 1
            except (BrokenPromiseError, recalld.RecalldError) as error:
                raise BrokenPromiseError(f"after {harm.__name__} on {path}: {error}") from error
            shutil.rmtree(copy)
    return dict(outcomes)


def _cases(data: Path) -> Iterator[tuple[Path, Harm]]:
    """Every kind of file with every harm, before a second file of any kind."""
    kinds: dict[str, list[Path]] = {}
    for path in sorted(data.rglob("*")):
        if path.is_file() and path.stat().st_size and path.name != "FORMAT":
            kinds.setdefault(path.suffix or path.name.partition("-")[0], []).append(path)
    missing = {".npy", ".sqlite", ".sst", ".log", "MANIFEST"} - kinds.keys()
    require(not missing, f"the store has no such files to damage: {missing}")
    for turn in range(max(map(len, kinds.values()))):
        for harm in HARMS:
            for paths in kinds.values():
                yield paths[turn % len(paths)].relative_to(data), harm


def _judge(data: Path, damaged: Path, model: Model, endpoint: MockEndpoint) -> str:
    is_truth = damaged.parts[0] == "rocksdb"
    try:
        with recalld.open(data, model="mock", embed_url=endpoint.url) as db:
            _check(db, model)
    except CorruptionError:
        if not is_truth:
            raise
        return "reported"
    return "harmless" if is_truth else "rebuilt"


def _check(db: Client, model: Model) -> None:
    require(db.teams() == [TEAM, "texts"], "a team is missing")
    model.check(db.team(TEAM))
    (hit,) = db.team("texts").recall("tea")
    require((hit.cosine or 0) > 0.9, "a damaged embedding was used")
