from contextlib import closing
from random import Random

import pytest

from recalld.storage import database
from recalld.storage.database import Database


@pytest.mark.parametrize("family", ["default", "vectors"])
def test_a_purge_leaves_the_files_of_a_large_range_between_two_written_ones(
    tmp_path, monkeypatch, family
):
    monkeypatch.setattr(database, "_FILE_BYTES", 64 << 10)
    monkeypatch.setattr(database, "_VECTOR_FILE_BYTES", 64 << 10)
    draws = Random(0)

    def write(keys):
        batch = db.batch()
        for key in keys:
            batch.put(family, key, draws.randbytes(1000))
        db.write(batch)

    with closing(Database(tmp_path, create=True)) as db:
        write(b"m%d" % number for number in range(1200))
        db.purge(b"a", b"z")
        before = set(tmp_path.glob("*.sst"))
        write([b"b", b"y"])
        db.purge(b"x", b"z")
        assert len(before) > 12
        assert len(before - set(tmp_path.glob("*.sst"))) <= 3
