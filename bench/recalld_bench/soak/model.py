"""Writers that know what the store must hold: all that it acknowledged, and nothing it forgot."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

import recalld
from recalld import Client, Team, UnavailableError
from recalld.model import limits
from recalld_bench.corpus import Vectors
from recalld_bench.soak.rig import TEAM, eventually, require

_DIMENSION = 32
_IDS = 40
_LOADED = 20  # Few enough for one change, so that a load is whole or absent.

Texts = dict[str, str]  # By id.


def vectors(count: int, seed: int) -> Vectors:
    return np.random.default_rng(seed).standard_normal((count, _DIMENSION), np.float32)


def load_texts(team: Team, texts: Texts, user: str) -> None:
    columns = {"id": [*texts], "text": [*texts.values()], "user": [user] * len(texts)}
    team.load(columns | {"vector": list(vectors(len(texts), len(texts)))})


class Writer:
    """Changes one user's memories. A step that fails leaves two possible states, and is redone."""

    def __init__(self, user: str, seed: int, *, erases: bool = False) -> None:
        self.user = user
        self.steps = 0  # Those acknowledged.
        self.secret = ""  # A word that is in every text since the last erasure.
        self.erased: list[str] = []
        self.acknowledged: Texts = {}
        self.attempted: Texts = {}
        self._random, self._erases = Random(f"{seed} {user}"), erases
        self._unfinished: Callable[[Team], object] | None = None
        self._renew_secret()

    def step(self, team: Team) -> None:
        self._unfinished = self._unfinished or self._choose()
        self._unfinished(team)
        self._unfinished, self.acknowledged = None, self.attempted
        self.steps += 1

    def erase_next(self) -> None:
        self._unfinished = self._unfinished or self._erasure()

    @property
    def is_erasing(self) -> bool:
        return self._unfinished == self._erase

    def check(self, team: Team) -> Texts:
        found = _read(team, self.user)
        differing = sorted({id for id, _ in found.items() ^ self.acknowledged.items()})
        require(
            found in (self.acknowledged, self.attempted),
            f'"{self.user}" has memories that are lost, stale or back again: {differing[:10]}',
        )
        return found

    def _choose(self) -> Callable[[Team], object]:
        random, state, user = self._random, self.acknowledged, self.user
        text, luck = f"{self.secret} step {self.steps}", random.random()
        ids = [f"m{number}" for number in random.sample(range(_IDS), _LOADED)]
        if luck < 0.1 and self._erases and state:
            return self._erasure()
        if luck < 0.25:
            self.attempted = {id: state[id] for id in state if id not in ids}
            return lambda team: team.forget(where={"id": {"$in": ids}}, user=user)
        if luck < 0.4:
            self.attempted = state | (texts := dict.fromkeys(ids, text))
            return lambda team: load_texts(team, texts, user)
        self.attempted = state | {ids[0]: text}
        (vector,) = vectors(1, self.steps)
        return lambda team: team.remember(text, vector=vector, id=ids[0], user=user)

    def _erasure(self) -> Callable[[Team], object]:
        self.attempted = {}
        return self._erase

    def _erase(self, team: Team) -> None:
        team.erase(user=self.user)
        self.erased.append(self.secret)
        self._renew_secret()

    def _renew_secret(self) -> None:
        self.secret = secret_word(self._random)


class Model:
    """A team of rows that never change, and of writers whose users' names are nearly alike."""

    def __init__(self, seed: int, rows: int) -> None:
        self.eraser = Writer("erased", seed, erases=True)
        self.writers = [*(Writer(user, seed) for user in ("ada", "kim", "kim-lee")), self.eraser]
        self._steady = {f"s{row}": f"steady row {row}" for row in range(rows)}

    @property
    def steps(self) -> int:
        return sum(writer.steps for writer in self.writers)

    def fill(self, team: Team) -> None:
        load_texts(team, self._steady, "steady")
        team.optimize()
        self.advance(team)

    def advance(self, team: Team, steps: int = 5) -> None:
        for writer in self.writers * steps:
            writer.step(team)

    def writing(
        self, team: Team, *chores: Callable[[], object], pause: float = 0.0
    ) -> AbstractContextManager[list[str]]:
        """Repeat each writer's step, and each chore."""
        steps = (partial(writer.step, team) for writer in self.writers)
        return repeating([*chores, *steps], pause)

    def check(self, team: Team) -> None:
        require(_read(team, "steady") == self._steady, "rows that nobody changed are not the same")
        for writer in self.writers:
            writer.check(team)

    def check_erased(self, db: Client, data: Path) -> None:
        """Wait for erasures to finish by themselves, and search the files for what they took."""
        eventually(lambda: db.health().ok, "an erasure was never finished")
        eraser = self.eraser
        is_applied = eraser.is_erasing and eraser.acknowledged and not eraser.check(db.team(TEAM))
        words = eraser.erased[-20:] + [eraser.secret] * bool(is_applied)
        require(not (left := files_holding(data, words)), f"erased text is still in {left}")

    def check_reopened(self, data: Path) -> None:
        with recalld.open(data) as db:
            self.check_erased(db, data)
            self.check(db.team(TEAM))


@contextmanager
def repeating(steps: Sequence[Callable[[], object]], pause: float) -> Iterator[list[str]]:
    """Each goes on in a thread. Gives the refusals, as they come."""
    stop = threading.Event()
    refusals: list[str] = []

    def repeat(step: Callable[[], object]) -> None:
        while not stop.wait(pause):
            try:
                step()
            except UnavailableError as error:
                refusals.append(str(error))
                stop.wait(0.05)

    with ThreadPoolExecutor(len(steps)) as threads:
        running = [threads.submit(repeat, step) for step in steps]
        try:
            yield refusals
        finally:
            stop.set()
            for each in running:
                each.result()


def secret_word(random: Random) -> str:
    """With no vowels it is not stemmed, and being random it is not compressed."""
    return "".join(random.choices("bcdfghjkmnpqrtvwxz", k=20))


def files_holding(folder: Path, words: Iterable[str]) -> list[str]:
    sought, holders = [word.encode() for word in words], []
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            if any(map(path.read_bytes().__contains__, sought)):
                holders.append(path.name)
    return holders


def _read(team: Team, user: str) -> Texts:
    """What `list` gives, once `count` and `recall` have agreed with it."""
    listed = [(memory.id, memory.text) for memory in team.list(user=user)]
    hits = team.recall(vector=vectors(1, 0)[0], k=limits.K, user=user)
    recalled = {(hit.id, hit.text) for hit in hits}
    require(len(dict(listed)) == len(listed) == team.count(user=user), f'"{user}" is miscounted')
    require(
        len(hits) == len(recalled) == min(len(listed), limits.K) and recalled <= set(listed),
        f'recall and list disagree about "{user}"',
    )
    return dict(listed)
