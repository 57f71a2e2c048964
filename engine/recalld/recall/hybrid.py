"""Hybrid recall: candidates from both arms and their neighbours, and all that is known of each."""

import numpy as np

from recalld.index import programs, terms
from recalld.index.view import View
from recalld.model.clock import DAY, days_since_epoch, to_datetime
from recalld.recall import fusion
from recalld.recall.keywords import Matches, in_order, places
from recalld.recall.nearest import exact_cosines, nearest
from recalld.recall.plan import Plan
from recalld.text.periods import periods_in
from recalld_kernels.candidates import describe, neighbours, places_of
from recalld_kernels.layout import Indices, Integers, Records
from recalld_kernels.ranking import rank

_DEPTH = 30  # Candidates from each arm beyond k.
_IN_PERIOD = 16  # And from each arm within the periods that the query names.
_RESCORED = 6  # Beyond k, how many get their exact cosines.


def hybrid(view: View, plan: Plan) -> Records:
    found, evidence = gather(view, plan)
    relevance = fusion.fuse(evidence)
    # Codes leave cosines a little off, which would order copies of a text at random.
    leading = in_order(found, relevance, evidence.identifiers, 0.0)[: plan.k + _RESCORED]
    doubtful = leading if plan.target < 1 else np.arange(len(found))
    twins = np.flatnonzero(np.isin(found["digest"], found["digest"][doubtful]))
    found["cosine"][twins] = exact_cosines(view, found[twins], plan.vector)
    relevance = fusion.fuse(evidence._replace(cosine=found["cosine"]))
    return found[in_order(found, relevance, evidence.identifiers, plan.least)[: plan.k]]


def gather(view: View, plan: Plan) -> tuple[Records, fusion.Evidence]:
    matches = Matches(view, plan)
    allowed = places(view, plan.program) if plan.program != plan.visible else matches.visible
    arms = _both_arms(view, plan, matches, allowed, plan.k + _DEPTH)
    periods = [
        (days_since_epoch(first) * DAY, (days_since_epoch(last) + 1) * DAY)
        for first, last in periods_in(plan.text, to_datetime(plan.now).date())
    ]
    if periods:
        narrow = plan._replace(program=programs.all_of([plan.program, _observed_in(periods)]))
        arms += _both_arms(view, narrow, matches, places(view, narrow.program), _IN_PERIOD)

    seeds = np.unique(np.concatenate(arms))
    around = neighbours(view.table, seeds, matches.visible, allowed)
    candidates = np.union1d(seeds, around[around >= 0])
    found, sessions = describe(
        view.table, candidates, view.rotation, plan.vector, plan.decays, plan.now
    )
    return found, fusion.Evidence(
        cosine=found["cosine"],
        keywords=matches.relevance(candidates),
        words_held=matches.words_held(candidates),
        rarities=matches.rarities,
        identifiers=matches.identifiers_held(candidates),
        by_named_author=matches.by_named_author(candidates),
        observed=found["observed"],
        periods=periods,
        sessions=sessions,
        seeds=candidates.searchsorted(seeds),
        neighbours=np.where(around < 0, -1, candidates.searchsorted(around)),
    )


def _both_arms(
    view: View, plan: Plan, matches: Matches, allowed: Indices, k: int
) -> list[Integers]:
    if plan.target == 1:
        dense = nearest(view, plan._replace(k=k, least=0.0))
    else:
        # The hits are mostly among the first few, which a search for many is far less apt to miss.
        target = 1 - min(2 * (1 - plan.target), 0.5)
        dense = rank(view.search(plan.vector, plan.program, plan.decays, plan.now, k, target)[0])[
            :k
        ]
    return [places_of(view.table, dense), matches.best(allowed, k)]


def _observed_in(periods: list[tuple[int, int]]) -> programs.Program:
    prefix, margin = terms.PREFIXES["observed_at"], fusion.PERIOD_EDGE
    bounds = ((start - margin, stop + margin) for start, stop in periods)
    return programs.within(
        *((prefix + terms.time_key(a), prefix + terms.time_key(b)) for a, b in bounds)
    )
