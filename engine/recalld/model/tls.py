"""The PEM files of one end of a TLS connection."""

import os
import ssl
from dataclasses import dataclass
from pathlib import Path

from recalld.model.errors import InvalidArgumentError

File = str | os.PathLike[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Tls:
    ca: File | None = None
    """Who vouches for the other end. For a client, the default is the public authorities."""
    cert: File | None = None
    """This end's certificate and its chain. A client needs one only for mutual TLS."""
    key: File | None = None

    def load_into(self, context: ssl.SSLContext) -> None:
        if (self.cert is None) != (self.key is None):
            raise InvalidArgumentError("a TLS certificate and its key must be given together.")
        try:
            if self.ca is not None:
                files = f'the authority "{self.ca}"'
                context.load_verify_locations(self.ca)
            if self.cert is not None:
                files = f'the certificate "{self.cert}" with the key "{self.key}"'
                context.load_cert_chain(self.cert, self.key, password="")  # Never prompt.
        except OSError as error:
            raise InvalidArgumentError(
                f"cannot use {files}: {error.strerror}. TLS needs PEM files with no passphrase."
            ) from None

    def server_context(self) -> ssl.SSLContext:
        if self.cert is None and self.key is None:
            raise InvalidArgumentError("mutual TLS needs the server's own certificate and key too.")
        self.load_into(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        context.verify_mode = ssl.CERT_NONE if self.ca is None else ssl.CERT_REQUIRED
        return context

    def read(self) -> tuple[bytes | None, bytes | None, bytes | None]:
        """The authority, key and certificate. gRPC would not say which of them is at fault."""
        self.load_into(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        return _read(self.ca), _read(self.key), _read(self.cert)


def _read(file: File | None) -> bytes | None:
    return None if file is None else Path(file).read_bytes()
