import sys
from datetime import timedelta, timezone
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.data import QUERY, START, ids, scattered, table, table_of_rows
from tests.harness import Clock
from tests.plain.matcher import ORDERINGS, matches
from tests.plain.storage import PlainTeam

LONG = "x" * 64  # The most bytes that an ordering operand may have.
SHORT_STRINGS = ["", "1", "a", "a\0", "ab", "B", "é", "\uffff", "😀", LONG[:-1], LONG]
STRINGS = [*SHORT_STRINGS, LONG + "a", LONG + "b", LONG * 9]
NUMBERS = [0, -0.0, 1, 1.0, -1, 0.5, 10, 5e-324, 1e308, 10**308, -(10**30), -1e30]
NUMBERS += [sign * n for sign in (1, -1) for n in (2**53, 2.0**53, 2**53 + 1, 2**64 + 1, 2.0**64)]
NAMES = ["", "ada", "kim", LONG + "a"]
INSTANTS = [
    (START + timedelta(microseconds=shift)).astimezone(timezone(timedelta(minutes=offset)))
    for shift in (-(10**16), -1, 0, 1)
    for offset in (0, 330, -480)
]

SCALARS = st.sampled_from([None, True, False, *NUMBERS, *STRINGS])
KEYS = st.sampled_from(["a", "b", "0"])
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=5,
)
NAME_LISTS = st.lists(st.sampled_from(NAMES[1:]), max_size=2)
FIXED_FIELDS = {
    "agent": st.sampled_from(NAMES),
    "entities": NAME_LISTS,
    "importance": st.integers(1, 10),
    "confidence": st.sampled_from([0.0, 0.1, 1.0]),
    "pinned": st.booleans(),
    "observed_at": st.sampled_from(INSTANTS),
}


def agree(team, rows, filters):
    """Every filter selects what the plain matcher does, before and after a merge."""
    rows = [row | {"id": f"m{n}", "vector": QUERY} for n, row in enumerate(rows)]
    twin = PlainTeam(Clock())
    twin.load(rows)
    expected = [[memory["id"] for memory in twin.list(where=where)] for where in filters]
    team.load(table_of_rows(rows))
    for _ in ("in the tail", "merged"):
        for where, wanted in zip(filters, expected, strict=True):
            assert ids(team.list(where=where)) == wanted, where
        team.optimize()


def comparisons(operands, ordered):
    """Every operator, with each operand that it takes."""
    return [
        *({name: operand} for name in ("$eq", "$ne") for operand in operands),
        *({name: operand} for name in ORDERINGS for operand in ordered),
        *(
            {name: operands[n : n + 2]}
            for name in ("$in", "$nin")
            for n in range(len(operands) + 1)
        ),
        {"$exists": True},
        {"$exists": False},
    ]


def paths_in(value, path="metadata"):
    """(path, value) for all that a document holds, with and without positions in its lists."""
    if isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            for onward in [f"{path}.{step}", *[path] * isinstance(value, list)]:
                yield onward, child
                yield from paths_in(child, onward)


@st.composite
def filters_about(draw, rows, depth=2):
    """Built from the rows' own paths and values, since most others would match nothing."""
    shape = draw(st.sampled_from(["field", "$and", "$or", "$not"] if depth else ["field"]))
    if shape != "field":
        inner = filters_about(rows, depth - 1)
        return {shape: draw(inner if shape == "$not" else st.lists(inner, min_size=1, max_size=3))}
    held = [pair for row in rows for pair in paths_in(row["metadata"])]
    path, value = draw(st.sampled_from([*held, ("metadata.a.b", None)]))
    operands = [value, draw(SCALARS)]
    ordered = [v for v in operands if not isinstance(v, dict | list) and v not in STRINGS[-3:]]
    conditions = st.sampled_from(comparisons(operands, ordered))
    first, second = draw(conditions), draw(conditions)
    return {path: draw(st.sampled_from([first, first | second, {"$not": first}, value]))}


@given(st.data())
def test_filters_on_any_metadata_select_what_the_plain_matcher_does(shared_db, data):
    documents = st.fixed_dictionaries({"metadata": st.dictionaries(KEYS, VALUES, max_size=3)})
    rows = data.draw(st.lists(documents, min_size=4, max_size=10))
    filters = data.draw(st.lists(filters_about(rows), min_size=10, max_size=10))
    agree(shared_db.team(uuid4().hex), rows, filters)


@given(
    st.lists(st.fixed_dictionaries({}, optional=FIXED_FIELDS), min_size=3, max_size=8), st.data()
)
def test_filters_on_fixed_fields_select_what_the_plain_matcher_does(shared_db, rows, data):
    field = data.draw(st.sampled_from(list(FIXED_FIELDS)))
    values = (
        FIXED_FIELDS[field] | st.sampled_from(NAMES) if field == "entities" else FIXED_FIELDS[field]
    )
    operands = [
        None,
        *data.draw(st.lists(values.filter(lambda v: v not in ("", [])), min_size=2, max_size=2)),
    ]
    ordered = [v for v in operands if not isinstance(v, list) and v != NAMES[-1]]
    filters = [{field: condition} for condition in comparisons(operands, ordered)]
    agree(shared_db.team(uuid4().hex), rows, filters)


def test_every_awkward_scalar_compares_rightly_with_every_other(team):
    values = [None, True, False, *NUMBERS, *STRINGS]
    rows = [{"metadata": {"a": value}} for value in values] + [{}]
    conditions = comparisons(values, ordered=[None, True, False, *NUMBERS, *SHORT_STRINGS])
    agree(team, rows, [{"metadata.a": condition} for condition in conditions])


def test_integers_too_large_for_a_float_are_told_apart_and_lie_beyond_every_float(team):
    values = [sign * (10**400 + n) for sign in (1, -1) for n in range(2)]
    rows = [{"metadata": {"a": value}} for value in values]
    conditions = comparisons(values, ordered=[sys.float_info.max, -sys.float_info.max])
    agree(team, rows, [{"metadata.a": condition} for condition in conditions])


@pytest.mark.parametrize(
    ("metadata", "path", "condition", "expected"),
    [
        ({}, "a", {"$ne": 1}, True),
        ({}, "a", None, True),
        ({}, "a", {"$lt": 1}, False),
        ({"a": None}, "a", {"$exists": True}, True),
        ({"a": "10"}, "a", {"$gte": 2}, False),
        ({"a": True}, "a", 1, False),
        ({"a": 1.0}, "a", 1, True),
        ({"a": []}, "a", None, False),
        ({"a": [1, 5]}, "a", 5, True),
        ({"a": [1, 5]}, "a", {"$ne": 5}, False),
        ({"a": [1, 5]}, "a", {"$gt": 2, "$lt": 3}, True),
        ({"a": [1, 5]}, "a", [5, 1], False),
        ({"a": [1, 5]}, "a.1", 5, True),
        ({"a": [[1]]}, "a", 1, False),
        ({"a": [[1]]}, "a", [1], True),
        ({"a": [{"b": 1}, {"b": [2]}]}, "a.b", 2, True),
        # MongoDB gives the opposite for these.
        ({"a": {"b": 1, "c": 2}}, "a", {"c": 2, "b": 1}, True),
        ({"a": [{"b": [1]}]}, "a.0.b", 1, False),
        ({"a": [{"b": 1}, {}]}, "a.b", None, False),
    ],
    ids=str,
)
def test_the_engine_and_the_plain_matcher_both_read_known_cases_rightly(
    team, metadata, path, condition, expected
):
    where = {f"metadata.{path}": condition}
    team.remember(vector=QUERY, metadata=metadata)
    assert matches({"metadata": metadata}, where) is expected
    assert team.count(where=where) == expected


def test_numbers_compare_as_numbers_and_not_as_text(team):
    team.load(table(scattered(4), metadata=[{"n": n} for n in (3, 8, 10, 200)]))
    hits = team.recall(vector=QUERY, where={"metadata.n": {"$gte": 10}})
    assert sorted(hit.metadata["n"] for hit in hits) == [10, 200]


def test_an_empty_fixed_field_counts_as_missing(team):
    team.remember(vector=QUERY, id="bare")
    team.remember(vector=QUERY, id="full", agent="ci", entities=["ada"])
    for field, empty in (("agent", ""), ("entities", [])):
        for condition in (empty, None, {"$exists": False}):
            assert ids(team.list(where={field: condition})) == ["bare"]
