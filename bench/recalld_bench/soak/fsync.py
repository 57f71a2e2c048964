"""No acknowledgement precedes its fsync, as the kernel saw it."""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from recalld_bench.contenders.servers import find_program
from recalld_bench.errors import MissingRequirementError
from recalld_bench.soak import every_write
from recalld_bench.soak.endpoint import mock_endpoint
from recalld_bench.soak.every_write import ALONE, TOGETHER, UNSYNCED, WRITES
from recalld_bench.soak.rig import Figures, Rig, require

_TRACED = "trace=write,pwrite64,writev,fsync,fdatasync"
_STARTED = re.compile(r"(\d+) +(\w+)\(\d+<([^>]*)>(?:\(deleted\))?(?:, \"([^\"]*))?")
_RESUMED = re.compile(r"(\d+) +<\.\.\. ")
_SUCCEEDED = re.compile(r"\) += \d+$")
_LOG = re.compile(r"/rocksdb/\d+\.log|/erasures\.jsonl")
_CASES_IN_A_LAP = 50


class Acknowledgement(NamedTuple):
    phase: str
    method: str
    is_durable: bool


def run(rig: Rig) -> Figures:
    trace = rig.folder / "trace"
    strace = [str(find_program("strace")), "-f", "--seccomp-bpf", "-y", "-s64", "-e", _TRACED]
    strace += ["-o", str(trace)]
    if (tried := subprocess.run([*strace, "true"], capture_output=True, text=True)).returncode:
        raise MissingRequirementError(f"strace cannot trace here: {tried.stderr.strip()}")
    laps = str(1 + rig.sizes.cases // _CASES_IN_A_LAP)
    writer = [sys.executable, "-P", "-m", every_write.__name__, str(rig.folder), laps]
    with mock_endpoint() as endpoint:
        ended = subprocess.run([*strace, *writer, endpoint.url], capture_output=True, text=True)
    require(not ended.returncode, f"the writers failed: {ended.stderr[-1000:]}")
    with trace.open() as lines:
        seen = list(acknowledgements(lines))

    def methods(phase: str, is_durable: bool) -> set[str]:
        return {each.method for each in seen if each[::2] == (phase, is_durable)}

    for phase in (ALONE, TOGETHER):
        require(not (early := methods(phase, False)), f"acknowledged before its fsync: {early}")
        require(not (unseen := WRITES - methods(phase, True)), f"never seen to write: {unseen}")
    unnoticed = WRITES - methods(UNSYNCED, False)
    require(not unnoticed, f"the proof holds even with the sync removed, for {unnoticed}")
    return {
        "kinds of write": len(WRITES),
        "acknowledgements": sum(each.phase != UNSYNCED for each in seen),
        "caught with the sync removed": sum(not each.is_durable for each in seen),
    }


def acknowledgements(lines: Iterable[str]) -> Iterator[Acknowledgement]:
    """Of the calls that wrote to the log. One is durable if each file that it wrote had a sync
    that began after the write had ended, and succeeded before the acknowledgement began."""
    written: dict[str, dict[str, int]] = defaultdict(dict)  # By thread and file: the last line.
    synced: dict[str, int] = defaultdict(int)  # By file: where its latest finished sync began.
    under_way: dict[str, tuple[int, str, str]] = {}
    for number, line in enumerate(map(str.rstrip, lines), 1):
        if started := _STARTED.match(line):
            thread, call, file, text = started.groups("")
            under_way[thread] = number, call, file
            if file == "/dev/null" and text.startswith(("called ", "acknowledged ")):
                mark, phase, method = text.split()
                if (files := written.pop(thread, None)) and mark == "acknowledged":
                    is_durable = all(synced[name] > last for name, last in files.items())
                    yield Acknowledgement(phase, method, is_durable)
        elif resumed := _RESUMED.match(line):
            thread = resumed[1]
        else:
            continue
        if _SUCCEEDED.search(line) and thread in under_way:
            began, call, file = under_way.pop(thread)
            if call in ("fsync", "fdatasync"):
                synced[file] = max(synced[file], began)
            elif _LOG.search(file):
                written[thread][file] = number
