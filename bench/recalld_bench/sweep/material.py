"""Texts and vectors that no other benchmark uses, so that nothing is tuned to them."""

import sysconfig
from functools import cache
from pathlib import Path

import numpy as np

from recalld_bench.corpus import Vectors
from recalld_bench.load.pool import normalized

_LINES_IN_A_TEXT, _SHORTEST_LINE = 2, 20
_THEMES, _SUBJECTS, _DIRECTIONS = 40, 5_000, 96


@cache
def _lines() -> list[str]:
    """Python's own library: prose, code and identifiers, as in a coding agent's notes."""
    library = Path(sysconfig.get_path("stdlib"))
    files = sorted([*library.glob("*.py"), *library.glob("*/*.py")])
    sources = (file for file in files if file.parent.name not in ("site-packages", "test"))
    lines = (line.strip() for file in sources for line in file.read_text("latin-1").splitlines())
    return list(dict.fromkeys(line for line in lines if len(line) >= _SHORTEST_LINE))


class Material:
    """Vectors lie in subjects of very unequal size, within themes, and all lean one way."""

    def __init__(self, dimension: int) -> None:
        self.random = np.random.default_rng(dimension)
        self._directions = self._gaussian(_DIRECTIONS, dimension) / _DIRECTIONS**0.5
        themes = self._gaussian(_THEMES, _DIRECTIONS) + self._gaussian(_DIRECTIONS)
        self._subjects = themes[np.arange(_SUBJECTS) % _THEMES]
        self._subjects += self._gaussian(_SUBJECTS, _DIRECTIONS)

    def vectors(self, count: int) -> Vectors:
        subjects = (_SUBJECTS * self.random.random(count) ** 2).astype(int)
        latent = self._subjects[subjects] + self._gaussian(count, _DIRECTIONS)
        noise = self._gaussian(count, self._directions.shape[1])
        return normalized(latent @ self._directions + 0.7 * noise)

    def texts(self, count: int, lines: int = _LINES_IN_A_TEXT) -> list[str]:
        known = _lines()
        chosen = self.random.integers(len(known), size=(count, lines)).tolist()
        return ["\n".join([known[number] for number in numbers]) for numbers in chosen]

    def _gaussian(self, *shape: int) -> Vectors:
        return self.random.standard_normal(shape, dtype=np.float32)
