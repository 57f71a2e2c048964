"""A store and its clock, and the means to stop a thread at a chosen point."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

import pytest

import recalld
from tests.data import START

PATIENCE = 60  # Seconds. Only a test that is failing waits this long.
MARKER = "zqxkvwjhmpfb"


class Clock:
    def __init__(self):
        self.now = START

    def __call__(self):
        return self.now


class Store:
    """An embedded store that can be closed and opened again."""

    def __init__(self, folder, **options):
        self.folder, self.clock = folder, Clock()
        self._open(options)

    @property
    def team(self):
        return self.db.team("platform")

    @property
    def node(self):
        return self.db._transport._service.node

    def segment_files(self):
        return sorted(self.folder.glob("segments/*/*"))

    @contextmanager
    def closed(self, **options):
        """Afterwards it is open again, with these options of `recalld.open`."""
        self.db.close()
        yield
        self._open(options)

    def reopen(self, **options):
        self.db.close()
        self._open(options)

    def at_each_stage(self):
        """The team as it stands, then after a merge, then after a restart."""
        yield self.team
        self.team.optimize()
        yield self.team
        self.reopen()
        yield self.team

    def _open(self, options):
        self.db = recalld.open(self.folder, clock=self.clock, **options)


def node_of(store):
    return store.db._transport._service.node


def holding(folder, marker=MARKER):
    """The kinds of file that hold it."""
    wanted, kinds = marker.encode() if isinstance(marker, str) else marker, set()
    for path in folder.rglob("*"):
        try:
            kinds |= {path.suffix} if path.is_file() and wanted in path.read_bytes() else set()
        except FileNotFoundError:  # A merge has replaced it.
            return holding(folder, marker)
    return kinds


def at_once(*tasks):
    """Run each task in a thread of its own, all starting together. Return their results."""
    start = threading.Barrier(len(tasks))

    def run(task):
        start.wait(PATIENCE)
        return task()

    with ThreadPoolExecutor(len(tasks)) as threads:
        return list(threads.map(run, tasks))


@contextmanager
def refused(team, cause):
    before = team.stats().sequence, list(team.list(all_users=True))
    with pytest.raises(recalld.InvalidArgumentError, match=cause):
        yield
    assert (team.stats().sequence, list(team.list(all_users=True))) == before


def eventually(condition):
    """Whether the store's background work makes it true."""
    deadline = time.monotonic() + PATIENCE
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def spying_on(owner, name):
    return mock.patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))


@contextmanager
def paused(task, owner, name, *, after=False):
    """Start the task, and hold the first call of `owner.name` for as long as the block runs.

    The call is held on its way in, or with `after` on its way out. Gives the task's future, which
    is done once the block has ended, and whose `resume()` lets the call go on sooner.
    """
    function, first = getattr(owner, name), threading.Lock()
    reached, released = threading.Event(), threading.Event()

    def hold():
        if first.acquire(blocking=False):
            reached.set()
            released.wait(PATIENCE)

    def held(*args, **kwargs):
        if not after:
            hold()
        result = function(*args, **kwargs)
        hold()
        return result

    with mock.patch.object(owner, name, held), ThreadPoolExecutor(1) as thread:
        try:
            future = thread.submit(task)
            future.resume = released.set
            assert reached.wait(PATIENCE), f"{name} was never called"
            yield future
        finally:
            released.set()


def lacking(reason):
    """Skip a test whose programs are missing. CI has installed them, so there it fails."""
    (pytest.fail if os.getenv("CI") else pytest.skip)(reason)
