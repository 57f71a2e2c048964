"""The reference corpus: WordNet's glosses, embedded with recalld's default model."""

import hashlib
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import platformdirs
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from recalld_bench.errors import MissingRequirementError

WORDNET_FOLDER = Path("/usr/share/wordnet")
ROW_COUNT = 100_000
QUERY_COUNT = 500

_PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
# WordNet marks where an adjective may stand, as in "galore(ip)".
_POSITION_MARKER = re.compile(r"\((a|p|ip)\)$")
_EMBEDDING_BATCH = 500

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Corpus:
    """Unit vectors to store, with their texts, and two sets of queries that are not stored."""

    texts: list[str]
    vectors: Vectors
    measured_queries: Vectors
    tuning_queries: Vectors
    query_texts: Sequence[
        str
    ] = ()  # The measured, then the tuning ones. Made-up vectors have none.


def parse_gloss(line: str) -> str | None:
    """Turn a line of a WordNet data file into "word: gloss". The licence header gives None."""
    fields, separator, gloss = line.partition("|")
    if line.startswith(" ") or not separator:
        return None
    word = _POSITION_MARKER.sub("", fields.split()[4]).replace("_", " ")
    return f"{word}: {gloss.strip()}"


def read_glosses(folder: Path) -> list[str]:
    """Every gloss, in an order that is shuffled but the same in each run."""
    paths = [folder / f"data.{part}" for part in _PARTS_OF_SPEECH]
    if not all(path.is_file() for path in paths):
        raise MissingRequirementError(
            f"WordNet's data files are not in {folder}. "
            "On Debian or Ubuntu, run `apt-get install wordnet-base`."
        )
    lines = (line for path in paths for line in path.read_text("utf-8").splitlines())
    glosses = [gloss for line in lines if (gloss := parse_gloss(line))]
    random.Random(0).shuffle(glosses)
    return glosses


def cache_folder() -> Path:
    folder = platformdirs.user_cache_path("recalld") / "bench"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def load_corpus() -> Corpus:
    """Read the corpus, embedding it on first use."""
    texts = read_glosses(WORDNET_FOLDER)[: ROW_COUNT + 2 * QUERY_COUNT]
    digest = hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]
    cached = cache_folder() / f"wordnet-{digest}.npy"
    if not cached.exists():
        # An interrupted run must not leave a short file under the final name.
        partial = cached.with_suffix(".partial.npy")
        np.save(partial, _embed(texts))
        partial.replace(cached)
    stored, measured, tuning = np.split(np.load(cached), [ROW_COUNT, ROW_COUNT + QUERY_COUNT])
    return Corpus(texts[:ROW_COUNT], stored, measured, tuning, texts[ROW_COUNT:])


def _embed(texts: list[str]) -> Vectors:
    from recalld.embedding import open_embedder

    embedder = open_embedder()
    starts = range(0, len(texts), _EMBEDDING_BATCH)
    return np.stack(
        [
            parts[0]
            for start in track(starts, "Embedding WordNet (once)", console=Console(stderr=True))
            for parts in embedder.embed(texts[start : start + _EMBEDDING_BATCH])
        ]
    )
