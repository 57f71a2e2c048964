"""RAM, disk and nodes for a fleet, from one measured node. Each figure says how it was reached."""

import math
from dataclasses import dataclass

from recalld_bench.load.findings import Basis, Capacity, Figure, Fleet, Footprint
from recalld_bench.load.units import show_bytes

# The share of a node's rate and RAM to plan on. The rest is for bursts, and for merges, which hold
# a segment twice.
_USABLE = 0.7
_RECORD_BYTES = 150  # A stored memory's keys and fields, apart from its text and vector.


@dataclass(frozen=True)
class Demand:
    teams: int
    memories: int  # In each team.
    rate: float  # Of all teams together.
    node_ram: float


def size_fleet(demand: Demand, capacity: Capacity, measured: Footprint) -> Fleet:
    memories = demand.teams * demand.memories
    growth = memories / measured.memories
    team_size = measured.memories / measured.stores
    same_data = (demand.teams, demand.memories) == (measured.stores, round(team_size))
    scaled: Basis = "measured" if same_data else "extrapolated"
    index, row_index = measured.index_bytes * growth, measured.index_bytes / measured.memories
    base = max(0, (measured.resident_bytes or 0) - measured.index_bytes)
    room = demand.node_ram * _USABLE - base
    load = f"{demand.teams:,} teams of {demand.memories:,}, at {demand.rate:,g} requests a second"
    figures = [
        Figure(name="Memories", value=f"{memories:,}", amount=memories, basis="given", how=load),
        _size("Index", index, scaled, f"{row_index:,.0f} bytes a memory"),
        _disk(measured, growth, scaled),
    ]
    if not capacity.rate:
        return Fleet(figures=figures, caveats=["No rate held, so nodes cannot be counted."])
    if room <= 0:
        caveat = f"A node needs more RAM: the server takes {show_bytes(base)} apart from its index."
        return Fleet(figures=figures, caveats=[caveat])

    for_rate, for_ram = math.ceil(demand.rate / (capacity.rate * _USABLE)), math.ceil(index / room)
    nodes = max(for_rate, for_ram)
    basis: Basis = scaled if nodes == 1 else "extrapolated"
    ram_basis: Basis = basis if measured.resident_bytes else "estimated"
    ram_how = (
        f"the index, and {show_bytes(base)} a node for the rest of the server"
        if measured.resident_bytes
        else "the index alone: a --server does not tell its resident size"
    )
    nodes_how = (
        f"{for_rate:,} for the rate and {for_ram:,} for RAM, each using {_USABLE:.0%} of "
        f"{capacity.rate:,g} requests a second and of {show_bytes(demand.node_ram)}"
    )
    figures += [
        _size("RAM", index + nodes * base, ram_basis, ram_how),
        Figure(name="Nodes", value=f"{nodes:,}", amount=nodes, basis=basis, how=nodes_how),
    ]
    caveats = {
        "A node is a machine like the measured one, with whole teams and no replica.": True,
        f"A node would hold {memories / nodes:,.0f} memories, and the measured one held "
        f"{measured.memories:,}. Its rate may be lower.": growth > nodes,
        f"The rate was measured on teams of {team_size:,.0f}. Larger teams are slower: measure "
        f"with --set memories={demand.memories}.": demand.memories > round(team_size),
        f"A node would hold {demand.teams / nodes:,.0f} teams, and the measured one held "
        f"{measured.stores:,}. Each team's own RAM is not counted.": (
            demand.teams / nodes > measured.stores
        ),
        "A team lives on one node, so this needs more teams or larger nodes.": nodes > demand.teams,
        "The capacity is a lower bound, so fewer nodes may do.": (
            capacity.is_lower_bound and for_rate > for_ram
        ),
    }
    return Fleet(figures=figures, caveats=[text for text, applies in caveats.items() if applies])


def _disk(measured: Footprint, growth: float, scaled: Basis) -> Figure:
    if measured.disk_bytes is None:
        records = measured.memories * (4 * measured.dimension + _RECORD_BYTES)
        size = (records + measured.text_bytes + measured.index_bytes) * growth
        return _size("Disk", size, "estimated", "texts, vectors, fields and the index, added up")
    how = f"{measured.disk_bytes / measured.memories:,.0f} bytes a memory, with no room to compact"
    return _size("Disk", measured.disk_bytes * growth, scaled, how)


def _size(name: str, size: float, basis: Basis, how: str) -> Figure:
    return Figure(name=name, value=show_bytes(size), amount=size, basis=basis, how=how)
