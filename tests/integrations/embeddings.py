"""An index for a LangGraph store that needs no model."""

import zlib

from tests.data import DIMENSION, scattered


def embed(texts):
    return [scattered(1, seed=zlib.crc32(text.encode()))[0].tolist() for text in texts]


INDEX = {"dims": DIMENSION, "embed": embed, "fields": ["text"]}
