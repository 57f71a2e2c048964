"""One team's part of the caches."""

from collections.abc import Callable

from recalld.cache.l1 import L1, Share, new_tallies
from recalld.cache.l2 import EmbeddingStore


class TeamCache:
    def __init__(self, uid: bytes, l1: L1, l2: EmbeddingStore) -> None:
        self._uid, self._l1, self._l2 = uid, l1, l2
        self.tallies = new_tallies()
        self._index_tally = self.tallies["l1_index"]

    def share(self, agent: str) -> Share:
        """Each recall asks for one."""
        self._index_tally[0] += 1
        name = self._uid, agent
        return self._l1.shares.get(name) or Share(self._l1, name, self.tallies)

    def embedding(self, share: Share, key: bytes, embed: Callable[[], bytes]) -> bytes:
        vector = share.entries.get(key)
        self.tallies["l1_embeddings"][not vector] += 1
        if not vector:
            vector = self._l2.get(self._uid, key)
            self.tallies["l2_embeddings"][not vector] += 1
            self._l2.put(self._uid, key, vector := vector or embed())
        share.admit([key], [vector])
        return vector

    def count_load(self, from_files: bool) -> None:
        self._index_tally[1] += 1
        self.tallies["l2_segments"][not from_files] += 1

    def leave_ram(self) -> None:
        self._l1.release(self._uid)

    def clear(self) -> None:
        self.leave_ram()
        self._l2.delete(self._uid)
