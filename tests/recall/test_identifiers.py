"""A memory that holds the identifier asked for comes before any that is only similar."""

import pytest

from tests.data import DAY, QUERY, START, asking, at_cosines, ids, table

HASH = "9fceb02d0ae598e95dc970b74767f19372d61af8"
UUID = "3f2b8c1e-9d4a-4e7b-a6c5-0b1d2e3f4a5b"
PATH = "/srv/app/config/settings.yaml"

# What is asked for, what the right memory holds, and what the similar ones hold.
CASES = [
    ("ERR_CONN_42", "ERR_CONN_42", "ERR_CONN_43 conn err 42"),
    ("err_conn_42", "(ERR_CONN_42).", "ERR_CONN_421"),
    ("ERR_TLS_7", "\x1b[31mERR_TLS_7\x1b[0m", "ERR_TLS_8 7"),  # Terminal output, in colour.
    ("CONN_42", "ERR_CONN_42", "ERR_CONN_43 42"),
    (HASH, HASH, HASH[:-1] + "9"),
    (HASH[:7], HASH, "9fceb03" + HASH[7:]),
    (HASH[:7].upper(), HASH[:7], HASH[:6]),
    (UUID, UUID, UUID.replace("4e7b", "4e7c")),
    (UUID[:8], UUID, "4" + UUID[1:]),
    (PATH, PATH, "/srv/web/config/settings.yaml app"),
    ("config/settings.yaml", PATH, "/srv/config/app/settings.yaml"),
    ("settings.yaml", PATH, "settings.json yaml"),
    (r"C:\tmp\x", r"C:\tmp\x", r"C:\tmp\y x"),
    ("NullPointerException", "java.lang.NullPointerException:", "null pointer exception"),
    ("getUserById", "getUserById(7)", "getUserByName id"),
    ("OPS-1234", "OPS-1234", "OPS-1235 1234"),
    ("10.0.3.17", "10.0.3.17:5432", "10.0.17.3"),
]


def bury(team, held, similar):
    """The holder is old, doubted, long-winded and far from the query. Its rivals are none of it."""
    team.remember(
        f"{held} came up once, somewhere in a long and rambling note on other matters",
        vector=at_cosines([-0.2])[0],
        id="holder",
        observed_at=START - 3000 * DAY,
        source="synthetic",
        confidence=0.1,
    )
    team.load(table(at_cosines([0.9] * 80), text=f"deploy failed {similar}", session="s"))


@pytest.mark.parametrize(("asked", "held", "similar"), CASES, ids=[case[0] for case in CASES])
def test_the_holder_comes_first_however_old_and_unlike_the_query(team, asked, held, similar):
    bury(team, held, similar)
    for mode in ("hybrid", "keyword"):
        for query in (asked, f"Why has the deploy failed with {asked}?"):
            for options in ({"k": 1}, {"k": 3, "diversity": True}, {"min_relevance": 0.5}):
                hits = team.recall(**asking(query, mode), **options)
                assert ids(hits)[:1] == ["holder"], (mode, query, options)


@pytest.mark.parametrize(
    ("part", "whole"),
    [
        ("conn", "ERR_CONN_42"),
        ("42", "ERR_CONN_42"),
        ("settings", PATH),
        ("9d4a", UUID),
        ("pointer", "NullPointerException"),
        ("user", "getUserById"),
        ("http server", "HTTPServer"),
    ],
)
def test_a_part_finds_the_whole(team, part, whole):
    bury(team, whole, "")
    assert ids(team.recall(part, mode="keyword")) == ["holder"]


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
def test_holding_more_of_the_identifiers_comes_first(team, mode):
    bury(team, "ERR_CONN_42 in OPS-1234", "ERR_CONN_42")
    assert ids(team.recall(**asking("ERR_CONN_42 OPS-1234", mode), k=1)) == ["holder"]


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
def test_diversity_keeps_every_holder_though_they_are_copies(team, mode):
    bury(team, "ERR_CONN_42", "ERR_CONN_43")
    team.remember("ERR_CONN_42 again", vector=at_cosines([-0.2])[0], id="copy")
    hits = team.recall(**asking("ERR_CONN_42", mode), k=3, diversity=True)
    assert set(ids(hits)[:2]) == {"holder", "copy"}


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
def test_a_holder_outside_the_scope_stays_there(team, mode):
    team.remember("ERR_CONN_42", vector=QUERY, user="kim")
    team.remember("ERR_CONN_42", vector=QUERY, agent="cd")
    team.remember("ERR_CONN_43", vector=QUERY, agent="ci", id="similar")
    hits = team.recall(**asking("ERR_CONN_42", mode), user="ada", where={"agent": "ci"})
    assert ids(hits) == ["similar"]
