"""Hybrid recall: candidates from both arms and their neighbours, and all that is known of each."""

import numpy as np

from recalld.embedding import DEFAULT_MODEL
from recalld.index import programs, terms
from recalld.index.view import View
from recalld.model.clock import DAY, days_since_epoch, to_datetime
from recalld.recall.keywords import Matches, places
from recalld.recall.nearest import exact_cosines, nearest, roughly_nearest
from recalld.recall.plan import RUNNERS_UP, Plan
from recalld.text.periods import periods_in
from recalld.text.words import share_not_latin
from recalld_kernels.candidates import describe, places_of, with_neighbours
from recalld_kernels.fusion import EVIDENCE, PERIOD_EDGE, fuse
from recalld_kernels.layout import TIMELESS, Indices, Integers, Records
from recalld_kernels.ranking import doubtful

_DEPTH = 30  # Candidates from each arm beyond k.
_IN_PERIOD = 16  # And from each arm within the periods that the query names.
_UNREAD = 0.3  # What a cosine is worth between texts that the model cannot read.
_GENTLE = 0.8  # A decay with this floor cannot bury a relevant row under irrelevant ones.


def hybrid(view: View, plan: Plan) -> Records:
    matches, (periods, only_when) = Matches(view, plan), _periods(view, plan)
    allowed = matches.visible if plan.program == plan.visible else places(view, plan.program)
    arms = _both_arms(view, plan, matches, allowed, plan.k + _DEPTH)
    if plan.least and _is_steep(plan):  # Weak fresh rows may fill both arms.
        arms += _both_arms(view, plan, matches, allowed, plan.k, plan.least)
    if len(periods):
        narrow = plan._replace(program=programs.all_of([plan.program, _observed_in(periods)]))
        arms += _both_arms(view, narrow, matches, places(view, narrow.program), _IN_PERIOD)
    candidates, links = with_neighbours(view.table, np.concatenate(arms), matches.visible, allowed)
    found, sessions = describe(
        view.table, candidates, view.rotation, plan.vector, plan.decays, plan.now
    )
    if not len(found):
        return found

    evidence = np.empty(len(found), EVIDENCE)
    evidence["session"] = sessions
    evidence["keywords"], held = matches.at(candidates)
    evidence["words"] = held
    evidence["by_named_author"] = matches.by_named_author(candidates)

    faith = _faith_in_cosines(view, plan.text)

    def leaders(least: float) -> Integers:
        relevance = fuse(found, evidence, links, matches.rarities, periods, only_when, faith)
        return matches.in_order(found, held, relevance, least)[: plan.k + RUNNERS_UP]

    order = leaders(0.0)
    unsure = doubtful(found, order[: plan.k]) if plan.target < 1 else np.arange(len(found))
    if len(unsure):
        found["cosine"][unsure] = exact_cosines(view, found.take(unsure), plan.vector)
    if len(unsure) or plan.least:
        order = leaders(plan.least)
    return found.take(order)


def _both_arms(
    view: View, plan: Plan, matches: Matches, allowed: Indices, k: int, least: float = 0.0
) -> list[Integers]:
    if plan.target == 1:
        dense = nearest(view, plan._replace(k=k, least=least))
    else:
        # The hits are mostly among the first few, which a search for many is far less apt to miss.
        target = 1 - min(2 * (1 - plan.target), 0.5)
        dense = roughly_nearest(view, plan._replace(k=k, least=least, target=target))
    return [places_of(view.table, dense[:k]), matches.best(allowed, k, least)]


def _is_steep(plan: Plan) -> bool:
    rate, floor = plan.decays[TIMELESS]
    return bool(rate and floor < _GENTLE)


def _faith_in_cosines(view: View, query: str) -> float:
    """The default model reads only Latin letters, and finds any two texts in others alike."""
    if query.isascii() or view.state.model != DEFAULT_MODEL:
        return 1.0
    return 1.0 - (1.0 - _UNREAD) * share_not_latin(query)


def _periods(view: View, plan: Plan) -> tuple[Integers, bool]:
    """[period, start or stop], and whether the query asks little else: "What happened today?"."""
    named, rest = periods_in(plan.text, to_datetime(plan.now).date())
    days = [(days_since_epoch(first), days_since_epoch(last) + 1) for first, last in named]
    is_all = bool(named) and view.analyzer.count_subjects(rest) <= 1
    return np.array(days, np.int64).reshape(-1, 2) * DAY, is_all


def _observed_in(periods: Integers) -> programs.Program:
    def term(moment: int) -> bytes:
        return terms.PREFIXES["observed_at"] + terms.time_key(moment)

    ranges = [
        (term(start - PERIOD_EDGE), term(stop + PERIOD_EDGE)) for start, stop in periods.tolist()
    ]
    return programs.within(*ranges)
