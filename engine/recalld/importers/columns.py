"""Which of a file's columns is which field of a memory."""

import re
from collections.abc import Iterable
from functools import lru_cache

from recalld.client.calls.memories import FIELDS
from recalld.importers.options import Options
from recalld.model.errors import InvalidArgumentError

CONTENT = frozenset({"text", "vector"})  # A memory needs one of these.

# Where a field may be, if no column has its own name. The first that is there is taken.
_OTHER_NAMES = {
    "text": ("memory", "content", "page_content", "body", "note", "message"),
    "vector": ("embedding",),
    "user": ("user_id",),
    "agent": ("agent_id", "author", "actor_id"),
    "session": ("session_id", "run_id", "conversation_id"),
    "task": ("task_id",),
    "observed_at": ("created_at", "created", "timestamp", "datetime", "date"),
}


@lru_cache(1024)
def squashed(name: str) -> str:
    """The same for "User ID", "userId" and "user_id"."""
    return re.sub(r"[\s_-]", "", name).casefold()


class Columns:
    def __init__(self, options: Options) -> None:
        self._mapped = dict(map(_field_and_column, options.mapping or ()))
        self._dropped = {squashed(column): column for column in options.drop or ()}
        self._unseen = self._dropped | {squashed(c): c for c in self._mapped.values() if c}
        self._spoken_for = set(self._unseen)
        self.fields_of = lru_cache(256)(self._fields_of)

    def _fields_of(self, names: tuple[str, ...]) -> dict[str, str]:
        """By field, its column among these."""
        present = {squashed(name): name for name in reversed(names)}
        found = {}
        for field in FIELDS:
            if field in self._mapped:
                wanted = [squashed(column)] if (column := self._mapped[field]) else []
            else:
                usual = map(squashed, (field, *_OTHER_NAMES.get(field, ())))
                wanted = [name for name in usual if name not in self._spoken_for]
            if column := next((present[name] for name in wanted if name in present), ""):
                found[field] = column
        return found

    def has_content(self, names: Iterable[str]) -> bool:
        return not CONTENT.isdisjoint(self.fields_of(tuple(names)))

    def is_dropped(self, name: str) -> bool:
        return squashed(name) in self._dropped

    def see(self, names: Iterable[str]) -> None:
        for name in names if self._unseen else ():
            self._unseen.pop(squashed(name), None)

    def check_all_seen(self) -> None:
        """Else a slip in `--map user=...` would share every row."""
        for column in self._unseen.values():
            raise InvalidArgumentError(f'it has no column "{column}", which --map or --drop names.')


def no_content(names: Iterable[str]) -> InvalidArgumentError:
    return InvalidArgumentError(
        f"no column is known to be the text. Give --map text=COLUMN, with one of: "
        f"{', '.join(names):.300}."
    )


def _field_and_column(typed: str) -> tuple[str, str]:
    field, sign, column = map(str.strip, typed.partition("="))
    if not sign or field not in FIELDS:
        raise InvalidArgumentError(
            f'--map takes FIELD=COLUMN, such as text=Body, not "{typed}". The fields are '
            f"{', '.join(FIELDS)}."
        )
    return field, column
