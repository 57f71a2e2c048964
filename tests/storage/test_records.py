import random
from contextlib import closing

import pytest

from recalld.model.change import Version
from recalld.storage.database import Database
from recalld.storage.records import Records
from recalld.v1.recalld_pb2 import Memory

TIERS = ("episodic", "working", "long_term", "archive")


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "db", create=True)) as database:
        yield database


def checkpoint(step, session="s", tier="episodic"):
    """A state of which each step changes one field."""
    fields = (f"{n}={random.Random(n + 99 * (n == step % 40)).getrandbits(64)}" for n in range(40))
    return Memory(text=" ".join(fields), event="checkpoint", session=session, tier=tier)


def write(database, records, stored, deleted=()):
    versions = [Version(serial, memory, b"") for serial, memory in stored.items()]
    records.write(batch := database.batch(), versions, deleted)
    database.write(batch)


def test_successive_checkpoints_take_under_27_percent_of_their_size(database):
    stored = {serial: checkpoint(serial) for serial in range(1, 41)}
    write(database, Records(database, b"t"), stored)
    size = sum(len(value) for _, value in database.scan("episodic", b"t"))
    assert size < 0.27 * sum(memory.ByteSize() for memory in stored.values())


@pytest.mark.parametrize("seed", range(4))
def test_chains_read_as_a_dict_under_deletes_and_moves_and_leave_nothing(database, seed):
    records, draw, plain, last = Records(database, b"t"), random.Random(seed), {}, 0
    for _ in range(60):
        stored, deleted = {}, []
        for action in draw.choices(["add", "move", "delete"], [4, 1, 1], k=draw.randint(1, 4)):
            memory = checkpoint(last, draw.choice("aab"))
            if action != "add" and plain:
                deleted.append(serial := draw.choice([*plain, *[max(plain)] * 5]))
                memory = Memory.FromString(plain.pop(serial))
                memory.tier = draw.choice(TIERS)
            if action != "delete":
                stored[last := last + 1] = memory
                plain[last] = memory.SerializeToString()
        write(database, records, stored, deleted)
        serials = draw.sample(range(1, last + 1), min(last, 20))
        assert records.read(serials) == list(map(plain.get, serials))
    assert list(records.scan(0)) == sorted(plain.items())
    for serial in draw.sample(list(plain), len(plain)):
        assert records.read([serial]) == [plain[serial]]
        write(database, records, {}, [serial])
    assert [row for family in ("default", *TIERS) for row in database.scan(family, b"t")] == []
