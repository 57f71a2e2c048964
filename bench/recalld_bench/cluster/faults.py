"""Each fault. It is done while the traffic runs, and is mended by the time it returns."""

import shutil
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

from recalld_bench.cluster.erasure import erase_behind_a_replica
from recalld_bench.cluster.relay import Relay
from recalld_bench.cluster.rig import Cluster, Node
from recalld_bench.cluster.traffic import PINNED_TIMEOUT, TEAMS, Traffic
from recalld_bench.soak.rig import eventually


@dataclass(frozen=True)
class Scene:
    cluster: Cluster
    traffic: Traffic
    random: Random
    lease: float
    victim: Node  # It owns every team of the traffic's.

    def await_takeover(self) -> None:
        """And a little more, for calls to pile up at the victim."""
        self.traffic.await_writes()
        time.sleep(1.2 * PINNED_TIMEOUT)

    def linger(self) -> None:
        """Sometimes past the lease, and sometimes not."""
        time.sleep(self.random.uniform(0, 2 * self.lease))

    def either(self) -> bool:
        return self.random.random() < 0.5


def kill(scene: Scene) -> None:
    scene.victim.kill()
    if scene.either():  # Or else it races the takeover.
        scene.traffic.await_writes()
    scene.victim.start()


def pause(scene: Scene) -> None:
    scene.victim.signal(signal.SIGSTOP)
    scene.await_takeover()
    # Or its heartbeat would tell it that it is deposed before it had answered a single call.
    with _cut_off(scene, Relay.stall):
        scene.victim.signal(signal.SIGCONT)
        time.sleep(scene.random.uniform(0.1, 0.3))


def stall_link(scene: Scene) -> None:
    """The statements that it sent as the owner reach PostgreSQL after it has been deposed."""
    with _cut_off(scene, Relay.stall):
        scene.await_takeover()


def drop_link(scene: Scene) -> None:
    with _cut_off(scene, Relay.drop):
        scene.await_takeover()


def restart_postgres(scene: Scene) -> None:
    primary = scene.cluster.databases[0]
    (primary.crash if scene.either() else primary.stop)()
    scene.linger()
    primary.start()


def promote_standby(scene: Scene) -> None:
    primary, standby = scene.cluster.databases
    is_in_step = "SELECT FROM pg_stat_replication WHERE sync_state = 'sync'"
    eventually(lambda: primary.execute(is_in_step), "the standby never caught up")
    primary.crash()
    scene.linger()
    standby.execute("SELECT pg_promote()")
    scene.cluster.databases.reverse()
    primary.follow(standby)


def lose_disk(scene: Scene) -> None:
    """The node then gets its teams back, so that what is checked has come from elsewhere."""
    scene.victim.kill()
    shutil.rmtree(scene.victim.data)
    scene.victim.start()
    scene.cluster.gather(TEAMS, scene.victim)


def lose_objects(scene: Scene) -> None:
    """Writes go on without it."""
    relay = scene.cluster.to_objects
    (relay.drop if scene.either() else relay.stall)()
    scene.linger()
    scene.traffic.await_writes()
    relay.mend()


def down_replica(scene: Scene) -> None:
    replica = scene.random.choice(scene.cluster.others(scene.victim))
    erase_behind_a_replica(scene.cluster, scene.victim, replica, scene.random)


@contextmanager
def _cut_off(scene: Scene, cut: Callable[[Relay], None]) -> Iterator[None]:
    for relay in (relays := scene.cluster.to_postgres[scene.victim.name]):
        cut(relay)
    yield
    for relay in relays:
        relay.mend()


FAULTS: dict[str, Callable[[Scene], None]] = {
    "kill": kill,
    "pause": pause,
    "stall-link": stall_link,
    "drop-link": drop_link,
    "restart-postgres": restart_postgres,
    "promote-standby": promote_standby,
    "lose-disk": lose_disk,
    "lose-objects": lose_objects,
    "down-replica": down_replica,
}
