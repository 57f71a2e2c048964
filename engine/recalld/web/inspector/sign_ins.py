"""Who is signed in. A browser holds a token that lapses, and never the key."""

import secrets
import threading
from time import monotonic

LIFETIME = 12 * 3600  # Seconds.
_FOR_EACH_KEY = 32


class SignIns:
    def __init__(self) -> None:
        self._lock = threading.Lock()  # Held to change `_by_token`.
        self._by_token: dict[str, tuple[bytes, float]] = {}  # A key's digest, and when it lapses.

    def begin(self, digest: bytes) -> str:
        token = secrets.token_urlsafe(32)
        with self._lock:
            own = [each for each, (shown, _) in self._by_token.items() if shown == digest]
            if len(own) >= _FOR_EACH_KEY:
                del self._by_token[own[0]]
            self._by_token[token] = digest, monotonic() + LIFETIME
        return token

    def digest_of(self, token: str) -> bytes:
        """Empty if the token is unknown or has lapsed."""
        digest, lapses = self._by_token.get(token, (b"", 0.0))
        return digest if monotonic() < lapses else b""

    def end(self, token: str) -> None:
        with self._lock:
            self._by_token.pop(token, None)
