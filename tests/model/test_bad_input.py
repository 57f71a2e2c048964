"""A bad request gets an error that names its cause, and changes nothing."""

from datetime import timedelta
from functools import partial, reduce

import numpy as np
import pytest

from recalld import Decay, Diversity, InvalidArgumentError
from recalld.model import limits
from recalld.model.memory import NAME_FIELDS
from tests.data import DIMENSION, NAIVE, QUERY, letters, scattered, table
from tests.harness import refused

BAD_VECTORS = [
    ({"vector": QUERY[:-1]}, f"holds {DIMENSION}-dimensional.* has {DIMENSION - 1}"),
    ({"vector": QUERY * np.nan}, "NaN"),
    ({"vector": QUERY + np.inf}, "infinity"),
    ({"vector": QUERY * 0}, "all zeros"),
    ({"vector": []}, "vector"),
    ({"vector": "tea"}, "vector"),
    ({"vector": [[1, 2], [3]]}, "vector"),
    ({"vector": None}, "empty"),
    ({"vector": None, "text": " \n"}, "empty"),
]
BAD_MEMORIES = [
    ({"vector": [QUERY, QUERY * 0]}, "all zeros"),
    ({"text": 7}, "text cannot be"),
    ({"text": "half a pair \ud800"}, "text cannot be"),
    ({"id": 7}, "id cannot be"),
    ({"observed_at": NAIVE}, "observed_at.*no time zone"),
    ({"observed_at": "today"}, "observed_at must be a datetime"),
    ({"ttl": timedelta(0)}, "ttl"),
    ({"ttl": timedelta(microseconds=-1)}, "ttl"),
    ({"ttl": timedelta.max}, "ttl"),
    ({"ttl": 60}, "ttl must be a timedelta"),
    ({"kind": "rumour"}, "kind must be one of"),
    ({"source": "rumour"}, "source must be one of"),
    ({"tier": "attic"}, "tier must be one of"),
    ({"confidence": 1.01}, "confidence"),
    ({"confidence": np.nan}, "confidence"),
    ({"importance": 0}, "importance"),
    ({"importance": -1}, "importance"),
    ({"entities": "ada"}, "entities must be a list"),
    ({"metadata": [1]}, "metadata must be a JSON object"),
    ({"metadata": {"n": np.nan}}, "metadata is not valid JSON"),
    ({"metadata": {"n": {1}}}, "metadata is not valid JSON"),
]
BAD_RECALLS = [
    ({"vector": [QUERY, QUERY]}, "vector"),
    ({"k": 0}, "k must be"),
    ({"k": -1}, "k cannot be"),
    ({"k": 2.5}, "k cannot be"),
    ({"now": NAIVE}, "now.*no time zone"),
    ({"recall_target": 1.01}, "recall_target"),
    ({"recall_target": np.nan}, "recall_target"),
    ({"decay": 0.5}, "decay must be"),
    ({"decay": Decay(half_life=timedelta(0))}, "half_life"),
    ({"decay": Decay(floor=-0.1)}, "floor"),
    ({"diversity": Diversity(mmr=2)}, "mmr"),
    ({"diversity": Diversity(minority=0.9)}, "minority"),
    ({"diversity": Diversity(per_session=0)}, "per_session"),
    ({"user": "ada", "all_users": True}, "either a user or all_users"),
]
BAD_FILTERS = [
    ({"colour": "red"}, "colour.* is no field"),
    ({"metadata": 1}, "metadata.* is no field"),
    ({"metadata.n": {"$regex": "a"}}, "regex.* is no operator"),
    ({"metadata.n": {"$gt": 1, "a": 2}}, "is no operator"),
    ({"$gt": 1}, "cannot stand here"),
    ({"$or": []}, "one or more filters"),
    ({"$and": [{}]}, "object of conditions"),
    ({"metadata.n": {"$in": 1}}, "takes a list"),
    ({"metadata.n": {"$exists": "yes"}}, "true or false"),
    ({"metadata.n": {"$gt": [1]}}, "takes a number"),
    ({"metadata.n": {"$gt": "é" * 33}}, "64 bytes"),
    ({"metadata.n": {"$gt": 10**400}}, "308 digits"),
    ({"importance": "high"}, "importance can never be"),
    ({"kind": "rumour"}, "kind.* must be one of"),
    ({"observed_at": {"$gt": NAIVE}}, "no time zone"),
    ({"observed_at": {"$gt": "2030-01-01T00:00:00"}}, "no time zone"),
    ({"observed_at": "today"}, "RFC 3339"),
    (["agent"], "must be a JSON object"),
]
BAD_CELLS = [  # Column, a good value, a bad one.
    (("vector", QUERY.tolist(), [0.0] * DIMENSION), "all zeros"),
    (("vector", QUERY.tolist(), [1.0]), "dimensional"),
    (("vector", QUERY.tolist(), None), "empty"),
    (("kind", "fact", "rumour"), "kind"),
    (("importance", 1, -1), "importance"),
    (("metadata", "{}", "{"), "not valid JSON"),
]
BAD_TABLES = [
    (table(scattered(2), colour="red"), "colour"),
    (table(scattered(2), observed_at=NAIVE), "no time zone"),
    ("tea", "Arrow table"),
]


def cases(name, listed):
    return pytest.mark.parametrize((name, "cause"), listed, ids=[cause for _, cause in listed])


@pytest.fixture
def occupied(any_team):
    any_team.remember(vector=QUERY, id="m0")
    return any_team


@cases("fields", BAD_VECTORS + BAD_MEMORIES)
def test_a_bad_memory_is_refused(occupied, fields, cause):
    with refused(occupied, cause):
        occupied.remember(**{"vector": QUERY, "id": "m0"} | fields)


@cases("options", BAD_VECTORS + BAD_RECALLS)
def test_a_bad_recall_is_refused(occupied, options, cause):
    with refused(occupied, cause):
        occupied.recall(**{"vector": QUERY} | options)


@cases("where", BAD_FILTERS)
def test_a_bad_filter_is_refused_by_every_call_even_on_an_empty_team(team, where, cause):
    for call in (team.count, team.list, team.forget, partial(team.recall, "tea")):
        with refused(team, cause):
            call(where=where)


@pytest.mark.parametrize(
    "scope", [{}, {"where": {}}, {"all_users": True}, {"task": "t7"}, {"id": ""}], ids=str
)
def test_a_forget_with_no_id_and_no_filter_is_refused(occupied, scope):
    with refused(occupied, "empty"):
        occupied.forget(**scope)


@cases("cell", BAD_CELLS)
def test_a_bad_row_late_in_a_load_is_named_and_no_row_is_written(occupied, cell, cause):
    column, good, bad = cell
    with refused(occupied, f"row 600: .*{cause}"):
        occupied.load({"vector": [QUERY.tolist()] * 602, column: [good] * 600 + [bad, good]})


@cases("rows", BAD_TABLES)
def test_a_bad_table_is_refused(occupied, rows, cause):
    with refused(occupied, cause):
        occupied.load(rows)


def test_a_refused_first_write_makes_no_team_and_fixes_no_dimension(any_db, any_team):
    with refused(any_team, "row 1"):
        any_team.load({"vector": [[1.0, 2.0], [1.0]]})
    assert any_team.stats().team not in any_db.teams()
    assert any_team.remember(vector=QUERY).sequence == 1


@pytest.mark.parametrize("name", ["", "x" * (limits.NAME_LENGTH + 1)], ids=["empty", "long"])
def test_a_team_name_that_is_empty_or_too_long_is_refused(any_db, name):
    for call in (any_db.team(name).recall, any_db.team(name).remember):
        with pytest.raises(InvalidArgumentError, match="team's name"):
            call(vector=QUERY)


def nested(depth, key, innermost):
    return reduce(lambda inner, _: {key: inner}, range(depth - 1), innermost)


def of_json_length(length):
    return {"id": letters(length - len('{"id":""}'))}


def writing(field, value_of):
    return lambda team, n: team.remember(**{"vector": QUERY, field: value_of(n)})


AT_SIZE = {
    **{field: (limits.NAME_LENGTH, writing(field, letters)) for field in NAME_FIELDS[:-1]},
    "an entity": (limits.NAME_LENGTH, writing("entities", lambda n: [letters(n)])),
    "a reader": (limits.NAME_LENGTH, lambda team, n: team.count(user=letters(n))),
    "an id to get": (limits.NAME_LENGTH, lambda team, n: team.get(letters(n))),
    "text": (limits.TEXT_LENGTH, writing("text", letters)),
    "query": (limits.QUERY_LENGTH, lambda team, n: team.recall(letters(n), vector=QUERY)),
    "metadata": (limits.METADATA_LENGTH, writing("metadata", of_json_length)),
    "filter": (limits.FILTER_LENGTH, lambda team, n: team.count(where=of_json_length(n))),
    "metadata depth": (limits.NESTING, writing("metadata", lambda n: nested(n, "a", {}))),
    "filter depth": (limits.NESTING, lambda t, n: t.count(where=nested(n, "$not", {"id": "a"}))),
    "evidence": (limits.LINKS, writing("evidence", lambda n: ["m0"] * n)),
    "entities": (limits.LINKS, writing("entities", lambda n: ["ada"] * n)),
    "dimension": (limits.DIMENSION, writing("vector", np.ones)),
    "parts": (limits.PARTS, writing("vector", lambda n: np.ones((n, 2)))),
    "k": (limits.K, lambda team, n: team.recall(vector=QUERY, k=n)),
    "batch": (limits.BATCH, lambda team, n: team.recall_batch([QUERY] * n)),
    "page": (limits.PAGE, lambda team, n: team.list(page_size=n)),
    "shards": (limits.SHARDS, lambda team, n: team.configure(shards=n)),
}


@pytest.mark.parametrize(("limit", "call"), AT_SIZE.values(), ids=AT_SIZE)
def test_a_request_may_reach_each_limit_but_not_pass_it(team, limit, call):
    with refused(team, f"{limit:,}"):
        call(team, limit + 1)
    call(team, limit)


def test_nesting_too_deep_for_python_is_refused_like_any_other(team):
    with refused(team, "nested more than"):
        team.remember(vector=QUERY, metadata=nested(5000, "a", {}))
