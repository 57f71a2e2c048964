"""A small disk that only one server has, in a mount namespace. It needs no privilege."""

import errno
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from recalld_bench.contenders.servers import find_program
from recalld_bench.errors import MissingRequirementError
from recalld_bench.soak.rig import Rig, Server

_BYTES = 512 << 20  # RocksDB resumes only when a memtable's worth is free, and reserves as much.
_MOUNT = f'mount -t tmpfs -o size={_BYTES} soak "$0" && exec "$@"'


class SmallDisk:
    def __init__(self, path: Path) -> None:
        self.path = path  # As this process reaches it.
        self._filler = path / "filler"
        if shutil.disk_usage(path).total != _BYTES:
            raise MissingRequirementError("the small disk is not mounted, so nothing is filled")

    def fill(self, *, leaving: int = 0) -> None:
        with self._filler.open("ab", buffering=0) as filler:
            try:
                for _ in range(_BYTES >> 20):
                    filler.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            filler.truncate(max(filler.tell() - leaving, 0))

    def free(self) -> None:
        self._filler.unlink()


@contextmanager
def server_on_a_small_disk(rig: Rig, *options: str) -> Iterator[tuple[Server, SmallDisk]]:
    """Afterwards `rig.data` holds a copy of what the killed server left."""
    rig.data.mkdir()
    launcher = [str(find_program("unshare")), "--map-root-user", "--mount"]
    launcher += ["sh", "-c", _MOUNT, str(rig.data)]
    if (tried := subprocess.run([*launcher, "true"], capture_output=True, text=True)).returncode:
        raise MissingRequirementError(
            f"a small disk needs user namespaces, which are refused here: {tried.stderr.strip()}"
        )
    with ExitStack() as stack:
        with rig.server(*options, launcher=launcher) as server:
            # The descriptor keeps the disk in being once its namespace has gone.
            held = os.open(f"/proc/{server.process.pid}/root{rig.data}", os.O_RDONLY)
            stack.callback(os.close, held)
            disk = SmallDisk(Path(f"/proc/self/fd/{held}"))
            yield server, disk
        shutil.copytree(disk.path, rig.data, dirs_exist_ok=True)
