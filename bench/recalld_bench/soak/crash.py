"""kill -9, while writes, loads, forgets, merges, reshards and erasures are all under way."""

import time
from itertools import cycle
from random import Random

from recalld_bench.soak.model import Model
from recalld_bench.soak.rig import Figures, Rig, Server, eventually

_LONGEST_ROUND = 1.5  # Seconds.


def run(rig: Rig) -> Figures:
    model, random = Model(rig.seed, rig.sizes.rows), Random(rig.seed)
    cut_short = 0
    for round in range(rig.sizes.rounds):
        with rig.server() as server:
            if round:
                model.check_erased(server.db, rig.data)
                model.check(server.team)
                cut_short += model.eraser.is_erasing and not model.eraser.check(server.team)
            else:
                model.fill(server.team)
            _kill_while_busy(server, model, random, in_an_erasure=round % 2 == 0)
    model.check_reopened(rig.data)
    return {
        "kills": rig.sizes.rounds,
        "acknowledged writes": model.steps,
        "erasures": len(model.eraser.erased),
        "erasures cut short": cut_short,
    }


def _kill_while_busy(server: Server, model: Model, random: Random, in_an_erasure: bool) -> None:
    shard_counts = cycle(random.sample(range(1, 5), 4))

    def reshard() -> None:
        server.team.reshard(next(shard_counts))
        server.team.optimize()

    before = {writer: writer.steps for writer in model.writers}
    with model.writing(server.team, reshard):
        eventually(lambda: all(w.steps > steps for w, steps in before.items()), "a writer is stuck")
        time.sleep(random.uniform(0, _LONGEST_ROUND))
        if in_an_erasure:
            eventually(lambda: not server.db.health().ok, "no erasure began", pause=0.001)
        server.process.kill()
