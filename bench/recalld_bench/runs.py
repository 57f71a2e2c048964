"""Reading text files, and the SWE-agent runs that some of them hold."""

import gzip
import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from recalld_bench.errors import BadFileError


def read_text(path: Path) -> str:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return file.read()
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise BadFileError(f"{path} cannot be read as UTF-8 text: {error}") from None


def read_steps(path: Path) -> list[dict[str, Any]]:
    """Each has at least an "observation", which is a text."""
    text = read_text(path)
    with suppress(ValueError, LookupError, TypeError):
        steps = list(json.loads(text)["trajectory"])
        if all(isinstance(step["observation"], str) for step in steps):
            return steps
    raise BadFileError(
        f'{path} is not a SWE-agent run: {{"trajectory": [{{"observation": text}}]}}.'
    )
