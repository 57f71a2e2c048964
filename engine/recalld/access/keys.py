"""The store's API keys. Each is a StoredKey under "K" and its id, and is never deleted."""

import hashlib
import secrets
import threading
from dataclasses import dataclass
from typing import NamedTuple

from recalld.model import limits
from recalld.model.clock import Clock, micros, set_micros
from recalld.model.errors import ConflictError, InvalidArgumentError, UnauthenticatedError
from recalld.model.trips import Trip
from recalld.storage.database import Database
from recalld.v1.recalld_pb2 import ApiKey, CreateKeyResponse
from recalld.v1.storage_pb2 import StoredKey

ROLES = ("read", "write", "admin")
READ, WRITE, ADMIN = range(len(ROLES))

_PREFIX = b"K"
_ID_BYTES = 6


class Caller(NamedTuple):
    """Whoever is at a door. It holds no rights: those are looked up at each call."""

    peer: str
    digest: bytes  # Of the secret that it showed. Empty if none.
    trip: Trip | None = None

    @classmethod
    def showing(cls, authorization: str, peer: str) -> Caller:
        """`authorization` is the header's value, or empty."""
        return cls(peer, _digest(authorization.rpartition(" ")[2]) if authorization else b"")


OWNER = Caller("embedded", b"")  # It has the folder, so no key could hold it back.


@dataclass(frozen=True, slots=True)
class Grant:
    key: str
    role: int
    teams: frozenset[str] | None  # None: all.
    user: str

    @classmethod
    def of(cls, key: ApiKey) -> Grant:
        teams = None if key.all_teams else frozenset(key.teams)
        return cls(key.id, ROLES.index(key.role), teams, key.user)

    def sees(self, team: str) -> bool:
        return self.teams is None or team in self.teams

    @property
    def is_unlimited(self) -> bool:
        return self.role == ADMIN and self.teams is None and not self.user


KEYLESS = Grant("", ADMIN, None, "")
PEER = Grant("cluster", ADMIN, None, "")  # Another node, which has checked the real caller.


class Keyring:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock
        self._lock = threading.Lock()  # Held to change a key.
        self._stored: dict[str, StoredKey] = {}
        self._grants = {b"": KEYLESS}  # By digest.
        for _, value in database.scan("default", _PREFIX):
            self._show(StoredKey.FromString(value))

    def grant_of(self, caller: Caller) -> Grant:
        if grant := self._grants.get(caller.digest):
            return grant
        if caller.digest:
            raise UnauthenticatedError("the API key is unknown to this server, or is revoked.")
        raise UnauthenticatedError(
            "this server needs an API key. Give it as api_key=, in RECALLD_API_KEY, "
            'or in the header "Authorization: Bearer SECRET".'
        )

    @property
    def is_open(self) -> bool:
        """The store has never had a key, so it takes any call."""
        return b"" in self._grants

    def stored(self) -> list[StoredKey]:
        return list(self._stored.copy().values())

    def listed(self) -> list[ApiKey]:
        keys = (stored.key for stored in self.stored())
        return sorted(keys, key=lambda key: micros(key.created_at))

    def count_live(self) -> int:
        return sum(not key.HasField("revoked_at") for key in self.listed())

    def create(self, asked: ApiKey) -> CreateKeyResponse:
        key = checked(asked)
        key.id = secrets.token_hex(_ID_BYTES)
        set_micros(key.created_at, self._clock())
        secret = f"recalld_{key.id}_{secrets.token_hex(32)}"
        with self._lock:
            self._save(stored := StoredKey(key=key, digest=_digest(secret)))
            self._show(stored)
        return CreateKeyResponse(key=key, secret=secret)

    def revoke(self, id: str) -> ApiKey:
        with self._lock:
            if (stored := self._stored.get(id)) is None:
                # What was given may be a secret, so it is not repeated.
                raise ConflictError("no key has that id. `recalld key list` prints them.")
            if not stored.key.HasField("revoked_at"):
                set_micros(stored.key.revoked_at, self._clock())
            self._show(stored)  # First, so that a full disk cannot keep a leaked key alive.
            self._save(stored)
            return stored.key

    def _save(self, stored: StoredKey) -> None:
        batch = self._database.batch()
        batch.put("default", _PREFIX + stored.key.id.encode(), stored.SerializeToString())
        self._database.write(batch)
        self._database.sync()

    def _show(self, stored: StoredKey) -> None:
        self._grants.pop(b"", None)  # For good: revoking the last key must not open the store.
        self._stored[stored.key.id] = stored
        if stored.key.HasField("revoked_at"):
            self._grants.pop(stored.digest, None)
        else:
            self._grants[stored.digest] = Grant.of(stored.key)


def checked(asked: ApiKey) -> ApiKey:
    """The fields that a caller may set."""
    limits.check_choice("role", asked.role, ROLES)
    limits.check_length("name", asked.name, limits.NAME_LENGTH)
    limits.check_length("user", asked.user, limits.NAME_LENGTH)
    limits.check_range("the number of teams", len(asked.teams), 0, limits.KEY_TEAMS)
    if bool(asked.teams) == asked.all_teams:
        raise InvalidArgumentError("a key is either for the teams that it names, or for all teams.")
    for team in asked.teams:
        limits.check_team(team)
    teams = sorted(set(asked.teams))
    return ApiKey(
        name=asked.name, role=asked.role, teams=teams, all_teams=asked.all_teams, user=asked.user
    )


def _digest(secret: str) -> bytes:
    # A secret has 256 random bits, so a salt or a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).digest()
