"""`recalld status`."""

from recalld.cli.groups import with_option_groups
from recalld.cli.output import AsJson, members_of, print_fields
from recalld.cli.store import Store
from recalld.client.operating import CallStats, Status
from recalld.client.results import CacheStats


@with_option_groups
def status(store: Store, as_json: AsJson = False) -> None:
    """Print what a server holds and what it is doing."""
    with store.open() as client:
        found = client.status()
    print_fields(members_of(found) if as_json else _for_people(found), as_json)


def _for_people(found: Status) -> dict[str, object]:
    tiers = ", ".join(f"{each.memories:,} {each.tier}" for each in found.tiers)
    return {
        "version": found.version,
        "uptime": found.uptime,
        "health": "\n".join(found.problems) or "Healthy.",
        "keys": found.keys,
        "teams": f"{found.teams:,}, with {found.teams_in_ram:,} in RAM",
        "in RAM": tiers,
        "now": f"{found.calls_in_flight:,} in flight, {found.calls_waiting:,} waiting, "
        f"streams: {found.streams:,}",
        "merges": f"{found.merges_due:,} due, {found.merges_done:,} done, "
        f"{found.merges_failed:,} failed",
        "calls": "\n".join(map(_call_line, found.calls)),
        "caches": "\n".join(map(_cache_line, found.caches)),
    }


def _call_line(call: CallStats) -> str:
    times = ", ".join(f"p{rank} <= {call.within(rank / 100) * 1000:g} ms" for rank in (50, 99))
    failures = "".join(f", {each.count:,} {each.status}" for each in call.failures)
    return f"{call.call:14}{sum(call.counts):>10,}  {times}{failures}"


def _cache_line(cache: CacheStats) -> str:
    hits = "" if cache.hit_rate is None else f", {cache.hit_rate:.0%} hits"
    return f"{cache.name:14}{cache.bytes / 2**20:>10,.1f} of {cache.budget / 2**20:,.0f} MiB{hits}"
