import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld.packs.fitting import Line, fit
from recalld.packs.tokens import estimate_tokens

ADDITIVE = [len, estimate_tokens, lambda text: len(text.split()), lambda text: len(text) + 7]
UNEVEN = [
    lambda text: -(-len(text) // 4),
    lambda text: len(text) ** 2 // 200,
    lambda text: len(set(text.split())),
    lambda text: zlib.crc32(text.encode()) % 600,
]
LINES = st.lists(
    st.builds(Line, st.sampled_from(["A:", "Second:"]), st.text("ab 1é", min_size=1, max_size=90)),
    max_size=25,
).map(lambda lines: sorted(lines, key=lambda line: line.heading))


@settings(max_examples=400)
@given(LINES, st.integers(0, 500), st.sampled_from(ADDITIVE + UNEVEN))
def test_the_whole_text_fits_and_no_line_is_cut(lines, budget, count):
    kept, text, tokens = fit(lines, budget, count)
    assert tokens == (count(text) if kept else 0) <= budget
    shown = [row for row in text.split("\n")[1:-1] if not row.endswith(":")]
    assert shown == [lines[i].text for i in sorted(kept)]
    assert bool(text) == bool(kept)


@settings(max_examples=200)
@given(LINES, st.integers(0, 500), st.sampled_from(ADDITIVE))
def test_a_line_is_kept_just_if_it_fits_with_those_kept_before_it(lines, budget, count):
    expected = []
    for i in range(len(lines)):
        if fit([lines[j] for j in [*expected, i]], 10**9, count).tokens <= budget:
            expected.append(i)
    assert fit(lines, budget, count).kept == set(expected)


@given(LINES, st.sampled_from(ADDITIVE + UNEVEN[:3]))
def test_a_budget_of_exactly_the_whole_text_loses_nothing(lines, count):
    whole = fit(lines, 10**9, count)
    assert fit(lines, whole.tokens, count) == whole


@pytest.mark.parametrize("count", ADDITIVE + UNEVEN)
def test_a_thousand_lines_are_not_counted_a_thousand_times(count):
    lines = [Line("A:", f"line {i} " + "word " * (i % 17)) for i in range(1000)]
    whole, counted = fit(lines, 10**12, count), []
    fit(lines, whole.tokens // 2, lambda text: counted.append(len(text)) or count(text))
    assert sum(counted) < 100 * len(whole.text)
