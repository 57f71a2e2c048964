from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from recalld.embedding.parts import windows


@given(length=st.integers(0, 5000), size=st.integers(1, 1000))
def test_windows_fit_overlap_cover_everything_and_are_never_tiny(length, size):
    cut = windows(length, size)
    assert (cut[0].start, cut[-1].stop) == (0, length)
    assert (len(cut) == 1) == (length <= size)
    assert all(min(length, size // 2) <= w.stop - w.start <= size for w in cut)
    assert all(left.stop - right.start >= size // 8 for left, right in pairwise(cut))
