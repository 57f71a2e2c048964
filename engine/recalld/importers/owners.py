"""Whose each row is. A row with no user is shared with the team, which must be no accident."""

from collections.abc import Mapping
from typing import Any

from recalld.importers.columns import squashed
from recalld.importers.options import Options
from recalld.importers.records import Record, is_blank
from recalld.model import limits
from recalld.model.errors import InvalidArgumentError

_OWNERS = frozenset(
    role + suffix
    for role in ("user", "owner", "customer", "account", "member")
    for suffix in ("", "id", "name", "email")
) | {"email", "uid"}
_FLAGS = ("private", "isprivate", "visibility")
_OPEN = ("false", "no", "0", "public", "shared", "team")


def owner_among(values: Mapping[str, Any]) -> str | None:
    """The name of a value that says whose a row is, or that it is private."""
    for name, value in values.items():
        if not is_blank(value) and (
            squashed(name) in _OWNERS
            or (squashed(name) in _FLAGS and str(value).lower() not in _OPEN)
        ):
            return name
    return None


class Owners:
    def __init__(self, options: Options) -> None:
        if options.user is not None:
            limits.check_name("--user", options.user.strip())  # As from a variable that is unset.
            if options.shared:
                raise InvalidArgumentError("give --user or --shared, not both.")
        self._options = options
        self._doubt = self._first_shared = ""

    def doubt(self, why: str) -> None:
        self._doubt = self._doubt or why

    def settle(self, record: Record, fields: dict[str, Any], user_column: str | None) -> None:
        """Give a row the default user, if it needs one."""
        # A blank under "user" is how recalld itself writes a shared memory.
        if user_column and squashed(user_column) != "user":
            self.doubt(f'the file has users in "{user_column}"')
        if "user" in fields:
            return
        if self._options.user:
            fields["user"] = self._options.user
            return
        self._first_shared = self._first_shared or record.place
        if name := owner_among(record.values) or owner_among(fields.get("metadata", {})):
            self.doubt(f'{record.place} has "{name}", which --map user=COLUMN could make its user')

    def check(self) -> None:
        if self._doubt and self._first_shared and not self._options.shared:
            raise InvalidArgumentError(
                f"{self._first_shared}: it has no user, so the whole team would see it, but "
                f"{self._doubt}. Give --user NAME for such rows, or --shared."
            )
