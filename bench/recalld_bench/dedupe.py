"""How often re-reads merge as near-duplicates, and how often texts that differ do."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

from rich import box
from rich.console import Console
from rich.table import Column, Table

from recalld.text.duplicates import near_duplicates
from recalld_bench.errors import BadFileError
from recalld_bench.pairs import read_pairs
from recalld_bench.rereads import EDITS, REREADS
from recalld_bench.runs import read_steps, read_text

_WINDOW_LINES = (10, 30, 100)  # What an agent's file viewer shows at once.
_MAX_READS = 500


@dataclass(frozen=True)
class Rate:
    pairs: int
    merged: int
    share: float


@dataclass(frozen=True)
class DedupeResult:
    labelled: dict[str, Rate]  # By the pair's label.
    rereads: dict[str, Rate]  # By what differs, and in "total". These ought to merge.
    edited: dict[str, Rate]  # By the edit, and in "total". These ought not to.


def run_dedupe(pairs: Path | None, sources: list[Path]) -> DedupeResult:
    random = Random(0)
    labelled = read_pairs(pairs)[1] if pairs else []
    reads = list(dict.fromkeys(read for path in sources for read in _reads(path, random)))
    reads = random.sample(reads, min(len(reads), _MAX_READS))
    rereads = (
        (*reread(text, text, random), kind) for text in reads for kind, reread in REREADS.items()
    )
    return DedupeResult(
        _rates(labelled), _with_total(_rates(rereads)), _with_total(_rates(_edited(reads, random)))
    )


def as_json(result: DedupeResult) -> str:
    return json.dumps(asdict(result), indent=2)


def print_dedupe(console: Console, result: DedupeResult) -> None:
    for title, rates in (
        ("labelled pairs", result.labelled),
        ("re-reads (should merge)", result.rereads),
        ("with one edit (should not)", result.edited),
    ):
        columns = [Column(header, justify="right") for header in ("pairs", "merged", "share")]
        table = Table(title, *columns, box=box.SIMPLE_HEAD)
        for name, rate in rates.items():
            table.add_row(name, f"{rate.pairs:,}", f"{rate.merged:,}", f"{rate.share:.2%}")
        if rates:
            console.print(table)


def _edited(reads: list[str], random: Random) -> Iterator[tuple[str, str, str]]:
    for text in reads:
        for kind, edit in EDITS.items():
            if (changed := edit(text, random)) != text:
                yield *random.choice(list(REREADS.values()))(text, changed, random), kind


def _rates(pairs: Iterable[tuple[str, str, str]]) -> dict[str, Rate]:
    outcomes = defaultdict[str, list[bool]](list)
    for first, second, kind in pairs:
        outcomes[kind].append(bool(near_duplicates([first, second])))
    return {kind: _rate(len(merged), sum(merged)) for kind, merged in sorted(outcomes.items())}


def _with_total(rates: dict[str, Rate]) -> dict[str, Rate]:
    pairs = sum(rate.pairs for rate in rates.values())
    merged = sum(rate.merged for rate in rates.values())
    return rates | {"total": _rate(pairs, merged)} if pairs else {}


def _rate(pairs: int, merged: int) -> Rate:
    return Rate(pairs, merged, merged / pairs)


def _reads(path: Path, random: Random) -> list[str]:
    reads = []
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if file.is_file() and not hidden:
                with suppress(BadFileError):  # A source folder also holds binary files.
                    reads += _file_reads(file, random)
    else:
        reads = _file_reads(path, random)
    if not (reads := [read for read in reads if read.strip()]):
        raise BadFileError(f"{path} holds no text. Name a text file, or a folder with some.")
    return reads


def _file_reads(path: Path, random: Random) -> list[str]:
    """The tool outputs of a SWE-agent run, or the windows of any other text file."""
    if path.name.lower().endswith((".traj", ".traj.gz")):
        return [step["observation"].rstrip() for step in read_steps(path)]
    lines, size = read_text(path).splitlines(), random.choice(_WINDOW_LINES)
    return ["\n".join(lines[start : start + size]) for start in range(0, len(lines), size)]
