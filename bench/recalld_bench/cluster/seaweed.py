"""A throwaway S3 bucket: SeaweedFS on loopback."""

import json
import secrets
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import S3Store

from recalld_bench.contender import scratch_folder
from recalld_bench.contenders.servers import LOOPBACK, find_program, free_ports, running

_BUCKET, _KEY_ID, _REGION = "recalld", "bench", "us-east-1"
_PORTS = [
    f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
]


@dataclass(frozen=True)
class Bucket:
    port: int
    secret: str
    url = f"s3://{_BUCKET}"

    def variables(self, port: int) -> dict[str, str]:
        """With a key, or obstore would ask a cloud's metadata address for one."""
        return {
            "AWS_ENDPOINT": f"http://{LOOPBACK}:{port}",
            "AWS_ACCESS_KEY_ID": _KEY_ID,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_REGION": _REGION,
            "AWS_ALLOW_HTTP": "true",
            "NO_PROXY": LOOPBACK,
        }

    def has(self, word: str) -> bool:
        """Whether any object holds it."""
        store = self.store()
        for found in store.list().collect():
            with suppress(FileNotFoundError):
                if word.encode() in bytes(store.get(found["path"]).bytes()):
                    return True
        return False

    def store(self) -> S3Store:
        endpoint = self.variables(self.port)["AWS_ENDPOINT"]
        return S3Store(
            _BUCKET,
            endpoint=endpoint,
            aws_endpoint_url_s3=endpoint,  # The user's variable of that name would win.
            access_key_id=_KEY_ID,
            secret_access_key=self.secret,
            region=_REGION,
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )


@contextmanager
def throwaway_bucket() -> Iterator[Bucket]:
    ports = dict(zip(_PORTS, free_ports(len(_PORTS)), strict=True))
    bucket = Bucket(ports["s3.port"], secrets.token_hex())
    options = ports | {
        "dir": ".",
        "ip": LOOPBACK,
        "ip.bind": LOOPBACK,
        "master.telemetry": "false",
        "master.peers": "none",  # So it holds no election.
        "master.volumeSizeLimitMB": 1024,
        "volume.max": 64,
        "volume.preStopSeconds": 0,
        "filer.localSocket": "filer.sock",
        "s3": "true",
        "s3.config": "s3.json",
        "s3.localSocket": "s3.sock",
        "s3.port.iceberg": 0,
    }
    command = [str(find_program("weed")), "server", *(f"-{n}={v}" for n, v in options.items())]
    key = {"accessKey": _KEY_ID, "secretKey": bucket.secret}
    identity = {"name": _KEY_ID, "credentials": [key], "actions": ["Admin"]}

    def create() -> None:
        bucket.store().put("ready", b"ready")  # An administrator's first object makes the bucket.

    with scratch_folder() as name:
        (Path(name) / "s3.json").write_text(json.dumps({"identities": [identity]}))
        try:  # Asked politely, it takes many seconds to stop.
            with running(command, Path(name), create, BaseError, stop=signal.SIGKILL):
                yield bucket
        finally:
            for option, port in ports.items():  # No option moves these.
                part = option.partition(".")[0]
                Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink(missing_ok=True)
