"""The example pairs are model-labelled."""

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld_kernels.sketch import MOST_WORDS
from recalld_kernels.spelling import GROWTH, PADDING, respell, respelled
from recalld_kernels.tension import LONGEST, MOST, tensions

IN_TENSION = """
Staging runs Postgres 16 | Staging runs Postgres 15
Staging runs Postgres 16 | staging now runs postgres 15.
Staging runs Postgres 16 | Staging runs MySQL 8
The timeout is 30 seconds | The timeout is thirty-five seconds
The timeout is 30 seconds | The timeout is 2 minutes
The timeout is 30s | The timeout is 30ms
The limit is two hundred and five | The limit is 200
The budget is $1,500 | The budget is $15,000
We pin numba 1.2.3 | We pin numba 1.3.2
We pin numba v1.1 | We pin numba v1.10
The rate is 1.05 | The rate is 1.5
The offset is -5 | The offset is 5
Standup is at 9:30 | Standup is at 10:30
Standup is at 9 am | Standup is at 9 pm
The launch is on 2030-03-05 | The launch is on 2030-05-03
The launch is on March 3 | The launch is on April 5
The cluster has 3 replicas and 3 shards | The cluster has 3 replicas and 5 shards
The primary is db1 | The primary is db2
Production is at commit 3fa9c2e | Production is at commit b71d004
Ada is 30 | Ada is 31
Ada lives in Paris | Ada lives in Rome
Ada lives in Paris | Ada lives in New York
Ada's manager is Bob | Ada's manager is Carol
Ada likes tea | Bob likes tea
James owns billing | Ada owns billing
The deploy is on Monday | The deploy is on Friday
the deploy is on monday | the deploy is on friday
We chose plan A | We chose plan B
Zoë lives in Łódź | Zoë lives in Århus
The owner is René | The owner is Renè
Ada likes coffee | Ada doesn't like coffee
Ada likes coffee | Ada doesn\u2019t like coffee
Ada likes coffee | ada doesnt like coffee
Ada likes black coffee | Ada does not like coffee
Ada drinks coffee | Ada never drinks coffee
Ada works at Acme | Ada no longer works at Acme
Ada works at Acme | Ada doesn't work at Acme anymore
Ada approved the release | Ada didn't approve the release
The job retries | The job won't retry
The build stopped | The build did not stop
Someone is on call | Nobody is on call
Bob is reviewing the patch | No one is reviewing the patch
Guests can push to main | Guests cannot push to main
Guests can push to main | Guests can't push to main
Deploy with a review | Deploy without a review
The service has a cache | The service has no cache
I'm vegetarian | I am not vegetarian
Use tabs, not spaces | Use spaces, not tabs
Never deploy after 5 pm | Never deploy after 6 pm
Ada doesn't smoke and drinks | Ada doesn't smoke and never drinks
Ada mag Kaffee | Ada mag keinen Kaffee
Ada boit du café | Ada ne boit jamais du café
Ada bebe café | Ada no bebe café
Ада живёт в Париже | Ада живёт в Риме
Ада любит кофе | Ада не любит кофе
超时是30秒 | 超时是三十五秒
小明喜欢咖啡 | 小明不喜欢咖啡
会議は3時です | 会議は\uff15時です
田中はコーヒーが好きです | 田中はコーヒーが好きではない
田中は肉を食べます | 田中は肉を食べません
"""

AT_EASE = """
Ada lives in Paris | Ada lives in Paris
Ada lives in Paris | ada lives in PARIS!
Émile lives in Århus | émile lives in århus
Ada lives in Paris | Ada \u2014 lives in \u201cParis\u201d 🎉
Ada lives in Paris | Paris is where Ada lives
Ada lives in Paris | Ada lives in Paris, France
Ada lives in Paris | Ada has lived in Paris for 3 years
Ada lives in Paris | Ada works in Rome
Ada lives in Paris | Bob lives in Rome
Ada lives in Paris | Ada's sister lives in Rome
Ada lives in Paris | Ada doesn't live in Rome
Ada lives in Paris | The build is not green
I live in Paris | They live in Rome
Ada is 30 | Bob is 40
Ada moved in 2020 | Ada moved to Paris
Ada has 2 cats | Ada has 3 dogs
Ada and Bob own billing | Bob and Ada own billing
Likes dark mode | Prefers dark mode
The deploy is on Monday | Our deploy is on Monday
We keep 3 replicas | We keep three replicas
The limit is 205 | The limit is two hundred and five
The limit is 1,200 | The limit is one thousand two hundred
The limit is 2 million | The limit is 2000000
The limit is a hundred | The limit is 100
The timeout is 35s | The timeout is thirty-five seconds
The box has 16GB | The box has 16 gb
Ada came 3rd | Ada came third
The launch is on Jan 5 | The launch is on 5 January
We pin numba v1.2.3 | We pin numba 1.2.3.
Staging runs Postgres | Staging runs Postgres 16
Staging runs Postgres 16 on port 5432 | Staging runs Postgres 15 on port 5433
Staging runs Postgres 16 | Staging doesn't run Postgres 15
Ada likes coffee | Ada likes tea
Ada likes coffee | Ada doesn't like tea
Ada likes coffee | Ada doesn't like cold coffee
Ada likes coffee | Ada likes coffee, not tea
Ada likes coffee | No, Ada likes coffee
Ada likes coffee | Ada not only likes coffee
Ada doesn't like coffee | Ada does not like coffee
Ada never drinks coffee | Ada doesn't drink coffee
No tests fail | The tests don't fail
Ada drinks neither tea nor coffee | Ada doesn't drink tea or coffee
Don won the vote | The vote was won by Don
Ada tied a knot | Ada tied the knot
No | Yes
5 | 6
超时是35秒 | 超时是三十五秒
小明喜欢咖啡 | 小明不喜欢跑步
"""

# Pieces that steer the reader into its rarer paths, and bytes that are not UTF-8.
PIECES = [
    *b"Ada not no one A n't ' v 1 000 , . - am ms and hundred twenty".split(),
    *map(str.encode, [" ", " ", "é", "É", "不", "十", "ない", "\u2019", "x" * 40]),
    *(b"\0", b"\xc3", b"\xe2\x80", b"\xe0\x80\x80", b"\xf0\x9f", b"\xff"),
]
ANY_BYTES = st.binary(max_size=LONGEST + 9) | st.lists(st.sampled_from(PIECES)).map(b"".join)
CLAIMS = st.tuples(
    st.sampled_from(["Ada", "Bob", "nobody"]),
    st.sampled_from(["runs", "never runs", "tests"]),
    st.sampled_from(["Postgres", "Postgres 15", "Postgres 16", "it"]),
).map(" ".join)


def pairs_of(lines):
    return [line.split(" | ") for line in lines.strip().splitlines()]


def partners(texts, owners=0, gap=b""):
    encoded = [text if isinstance(text, bytes) else text.encode() for text in texts]
    spans = np.empty((len(texts), 3), np.int64)
    spans[:, 1] = np.cumsum([len(gap + text) for text in encoded])
    spans[:, 0], spans[:, 2] = spans[:, 1] - list(map(len, encoded)), owners
    found = tensions(np.frombuffer(gap + gap.join(encoded) + gap, np.uint8), spans)
    assert found.shape == (len(texts), MOST)
    return [[other for other in row if other != -1] for row in found.tolist()]


@pytest.mark.parametrize(("a", "b"), pairs_of(IN_TENSION))
def test_a_changed_number_name_or_negation_is_marked(a, b):
    assert partners([a, b]) == partners([b, a]) == [[1], [0]]


@pytest.mark.parametrize(("a", "b"), pairs_of(AT_EASE))
def test_texts_that_can_both_hold_are_not_marked(a, b):
    assert partners([a, b]) == partners([b, a]) == [[], []]


def test_no_texts_and_empty_texts_have_no_partners():
    assert partners([]) == []
    assert partners(["Ada is 30"]) == [[]]
    assert partners(["", "Ada is 30", "", "not", "Ada is 31"]) == [[], [4], [], [], [1]]


def test_texts_of_different_owners_are_compared_only_with_shared_ones():
    texts = [f"The port is {port}" for port in range(4)]
    assert partners(texts, [7, 8, 0, 7]) == [[2, 3], [2], [0, 1, 3], [0, 2]]


@pytest.mark.parametrize("shift", range(70))
def test_a_word_is_read_whole_wherever_it_lies(shift):
    name = "Llanfair" + "pwll" * 10
    a, b = (f"{' ' * shift}Ada lives in {name}{end}" for end in "ab")
    assert partners([a, b, a.strip()]) == [[1], [0, 2], [1]]


def test_a_text_past_either_limit_is_not_compared():
    for extra, expected in enumerate([[[1], [0]], [[], []]]):
        assert partners([f"port {n}".ljust(LONGEST + extra) for n in (1, 2)]) == expected
        assert partners(["word " * (MOST_WORDS - 1 + extra) + n for n in "12"]) == expected


def test_a_span_outside_the_data_is_not_read():
    data = np.frombuffer(b"port 1port 2", np.uint8)
    spans = np.array([[0, 6, 0], [6, 13, 0], [-6, 12, 0], [12, 6, 0], [-(2**63), 2**62, 0]])
    assert (tensions(data, spans) == -1).all()


def test_each_of_a_thousand_rivals_gets_the_first_others():
    found = partners([f"The port is {port}" for port in range(1000)])
    assert found == [[j for j in range(MOST + 1) if j != i][:MOST] for i in range(1000)]


def test_every_pair_of_two_hundred_lookalikes_is_compared():
    texts = [f"Order {n} holds {n + 1000} items" for n in range(199)] + [
        "Order 198 holds 777 items"
    ]
    assert partners(texts) == [[]] * 198 + [[199], [198]]


@given(st.lists(st.tuples(CLAIMS, st.integers(0, 2)), min_size=2, max_size=20))
def test_a_batch_agrees_with_its_pairs_taken_one_at_a_time(owned):
    def rivals(text, owner):
        for j, (other, its_owner) in enumerate(owned):
            if (owner == its_owner or 0 in (owner, its_owner)) and partners([text, other])[0]:
                yield j

    assert partners(*zip(*owned, strict=True)) == [list(rivals(*each))[:MOST] for each in owned]


@settings(max_examples=300)
@given(st.lists(ANY_BYTES, min_size=2, max_size=5), st.sampled_from(PIECES), CLAIMS)
def test_bytes_outside_a_span_never_matter(texts, gap, claim):
    texts += [prefix + text for text in texts for prefix in (claim.encode(), b"Ada runs 9 ")]
    found = partners(texts)
    assert partners(texts, gap=gap) == found
    assert all(texts[i] != texts[j] for i, row in enumerate(found) for j in row)


@settings(max_examples=300)
@given(ANY_BYTES | st.text().map(str.encode))
def test_respelling_stays_within_its_room(text):
    out = np.zeros(GROWTH * len(text) + PADDING, np.uint8)
    length = _respell(np.frombuffer(text, np.uint8), out)
    assert length <= GROWTH * len(text)
    assert out[length : length + PADDING].tobytes() == b" " * PADDING


@pytest.mark.parametrize("word", ["plain", "ningún", "никогда", "コーヒー"])
def test_the_lexicon_is_respelled_as_texts_are(word):
    out = np.zeros(LONGEST, np.uint8)
    length = _respell(np.frombuffer(word.encode(), np.uint8), out)
    assert out[:length].tobytes() == respelled(word)


@numba.njit
def _respell(text, out):
    return respell(text, out)
