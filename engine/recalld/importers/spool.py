"""Where a file's memories get their ids, and wait on disk until all of it has been read."""

import pickle
import sqlite3
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from recalld.importers.memories import Fields
from recalld.importers.report import Report
from recalld.model.change import fingerprint
from recalld.model.errors import InvalidArgumentError

_SCHEMA = """
    CREATE TABLE rows (name BLOB, seen REAL, place TEXT);
    CREATE TABLE fields (pickled BLOB);  -- Apart, so that sorting the rows does not read these.
    CREATE TABLE contents (name BLOB PRIMARY KEY, count INTEGER) WITHOUT ROWID;
    CREATE TABLE users (letters TEXT PRIMARY KEY, user TEXT) WITHOUT ROWID;
    CREATE TABLE keys (slot BLOB PRIMARY KEY, id TEXT, place TEXT) WITHOUT ROWID;
"""
# Rows keep the file's order, but those of one memory go together, as its versions from the oldest.
_IN_ORDER = """
    SELECT rowid, place,
        row_number() OVER (PARTITION BY name ORDER BY seen NULLS LAST, rowid) AS version,
        count(*) OVER (PARTITION BY name)
    FROM rows ORDER BY min(rowid) OVER (PARTITION BY name), version
"""


class Row(NamedTuple):
    place: str
    fields: Fields
    version: int
    is_latest: bool
    size: int


class Spool:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._db = sqlite3.connect("")  # A temporary file with no name, which only we can read.
        self._db.executescript(_SCHEMA)

    def add(self, place: str, fields: Fields, content: str) -> None:
        user = fields.get("user", "")
        if user and self._first_spelling(user) != user:
            self._report.note(place, "Kept apart, though the user is spelled nearly as another")
        if "key" in fields:
            fields["id"] = self._id_of_key(place, user, fields)
        elif "id" not in fields:
            fields["id"] = self._id_of_content(place, user, content)
        seen = fields["observed_at"].timestamp() if "observed_at" in fields else None
        name = fingerprint(user, fields["id"])
        self._db.execute("INSERT INTO rows VALUES (?, ?, ?)", (name, seen, place))
        self._db.execute("INSERT INTO fields VALUES (?)", [pickle.dumps(fields)])

    def __iter__(self) -> Iterator[Row]:
        for rowid, place, version, versions in self._db.execute(_IN_ORDER):
            (raw,) = self._db.execute("SELECT * FROM fields WHERE rowid = ?", [rowid]).fetchone()
            if version < versions:
                self._report.note(place, "Kept only as history, for a later row's id or key")
            yield Row(place, pickle.loads(raw), version, version == versions, len(raw))

    def close(self) -> None:
        self._db.close()

    def _first_spelling(self, user: str) -> str:
        letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", user).casefold()))
        self._db.execute("INSERT OR IGNORE INTO users VALUES (?, ?)", (letters, user))
        (first,) = self._db.execute(
            "SELECT user FROM users WHERE letters = ?", [letters]
        ).fetchone()
        return str(first)

    def _id_of_content(self, place: str, user: str, content: str) -> str:
        (count,) = self._db.execute(
            "INSERT INTO contents VALUES (?, 1) "
            "ON CONFLICT DO UPDATE SET count = count + 1 RETURNING count",
            [fingerprint(user, content)],
        ).fetchone()
        if count == 1:
            return content
        self._report.note(place, "Kept, though the same as an earlier row")
        return f"{content}-{count}"

    def _id_of_key(self, place: str, user: str, fields: Fields) -> str:
        slot = fingerprint(user, fields.get("task", ""), fields["key"])
        row = slot, fields.get("id", slot.hex()), place
        self._db.execute("INSERT OR IGNORE INTO keys VALUES (?, ?, ?)", row)
        id, first = self._db.execute("SELECT id, place FROM keys WHERE slot = ?", [slot]).fetchone()
        if fields.get("id", id) != id:
            raise InvalidArgumentError(
                f'the key "{fields["key"]}" has another id on {first}, and a key names one memory. '
                "--map id= makes such rows its versions."
            )
        return str(id)
