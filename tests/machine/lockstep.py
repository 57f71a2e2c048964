"""An engine and its plain twin, which are given the same calls and must hold the same memories."""

import shutil
import tempfile
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from recalld import ConflictError
from tests.harness import Store
from tests.plain.sessions import PlainStore
from tests.plain.storage import DEFAULTS, NOTES

_COMPARED = [*DEFAULTS, *NOTES, "observed_at", "recorded_at", "version", "overdue"]


def fields_of(memory):
    if not isinstance(memory, dict):
        sets = {name: set(getattr(memory, name)) for name in ("witnesses", "undermined_by")}
        rivals = {rival.version for rival in memory.rivals}
        memory = {name: getattr(memory, name) for name in _COMPARED} | sets | {"rivals": rivals}
    # While its clock is behind, the engine stamps each change a microsecond after the last.
    return {
        name: round(value.timestamp()) if isinstance(value := memory[name], datetime) else value
        for name in _COMPARED
    }


class Lockstep(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.store = Store(Path(tempfile.mkdtemp()))
        self.twin = PlainStore(self.store.clock)

    def teardown(self):
        self.store.db.close()
        shutil.rmtree(self.store.folder)

    def both(self, method, twin_call, /, *args, **kwargs):
        """Both refuse the change, or both make it. The twin may look at the engine's answer."""
        try:
            answer = getattr(self.store.team, method)(*args, **kwargs)
        except ConflictError:
            with pytest.raises(ConflictError):
                twin_call(None)
            return None, None
        expected = twin_call(answer)
        self.twin.last_change = self.twin.now
        return answer, expected

    def alike(self, method, /, *args, **kwargs):
        return self.both(
            method, lambda _: getattr(self.twin, method)(*args, **kwargs), *args, **kwargs
        )

    def write(self, method="remember", /, **fields):
        twin = getattr(self.twin, "write" if method == "remember" else method)
        written, expected = self.both(method, lambda w: twin(new_id=w and w.id, **fields), **fields)
        if written:
            action, memory = expected
            assert written.action == action
            self.assert_same([written], [memory])
            current = self.twin.memories[written.user, written.id]
            assert (written.current or written).version == current["version"]

    def assert_same(self, found, expected):
        assert list(map(fields_of, found)) == [fields_of(self.twin.as_read(m)) for m in expected]

    @rule()
    def merge(self):
        self.store.team.optimize()

    @rule()
    def reopen(self):
        self.store.reopen()
        self.twin.shown.clear()

    @invariant()
    def all_memories_agree(self):
        listed = self.store.team.list(page_size=16, all_users=True)
        self.assert_same(listed, self.twin.list(all_users=True))
