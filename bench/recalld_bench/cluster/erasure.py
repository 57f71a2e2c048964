"""A forget and an erasure that a replica misses, being down."""

from random import Random

import recalld
from recalld_bench.cluster.rig import Cluster, Node, insisting
from recalld_bench.soak.model import files_holding, load_texts, secret_word
from recalld_bench.soak.rig import PATIENCE, eventually, require

_TEAM = "erased-behind-a-replica"
_USERS = "kept", "forgotten", "erased"


def erase_behind_a_replica(cluster: Cluster, owner: Node, replica: Node, random: Random) -> None:
    team, secret = cluster.db.team(_TEAM), secret_word(random)

    def prepare() -> None:
        for user in _USERS:
            load_texts(team, {"m": secret if user == "erased" else user}, user)
        team.optimize()  # Which takes a snapshot.
        load_texts(team, {"later": secret}, "erased")
        team.move(owner.name)
        team.replicate([replica.name])

    def holders() -> set[str]:
        nodes = {n.name for n in cluster.nodes.values() if files_holding(n.data, [secret])}
        shared = {"the log": _is_in_log(cluster, secret), "the bucket": cluster.bucket.has(secret)}
        return nodes | {place for place, holds in shared.items() if holds}

    insisting(prepare)
    everywhere = {owner.name, replica.name, "the log", "the bucket"}
    eventually(lambda: everywhere <= holders(), "the search misses a copy of the text", pause=0.2)
    replica.kill()
    insisting(lambda: team.forget("m", user="forgotten"))
    receipt = insisting(lambda: team.erase(user="erased"))
    require(receipt.pending, "the receipt of an erasure left out the replica that was down")
    replica.start()
    # A new client has seen no position, so nothing but the replica's own care protects it.
    with recalld.connect([replica.address], timeout=PATIENCE) as db:
        users = insisting(lambda: [memory.user for memory in db.team(_TEAM).list(all_users=True)])
    require(users == ["kept"], f"a replica that had been down showed the memories of {users}")
    eventually(lambda: not holders(), "erased text stayed on a disk", pause=0.2)


def _is_in_log(cluster: Cluster, word: str) -> bool:
    query = "SELECT FROM recalld.log WHERE position(%s IN change) > 0"
    return bool(cluster.databases[0].execute(query, word.encode()))
