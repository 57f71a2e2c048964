import pytest

from tests.data import QUERY, asking, ids, say

FAR = {"vector": -QUERY}


@pytest.fixture
def linked(team):
    say(
        team,
        "outage",
        id="hit",
        relations={"caused_by": "cause"},
        entities=["db"],
        evidence=["log"],
    )
    say(team, "full disk", id="cause", relations={"caused_by": "root"}, **FAR)
    say(team, "no alerts", id="root", **FAR)
    say(team, "new disk", id="fix", relations={"fixes": "hit"}, task="t7", **FAR)
    say(team, "backups", id="sibling", entities=["db"], **FAR)
    say(team, "error 28", id="log", **FAR)
    say(team, "we need alerts", id="lesson", evidence=["hit"], **FAR)
    return team


@pytest.mark.parametrize("mode", ["semantic", "keyword", "hybrid"])
@pytest.mark.parametrize(
    ("kind", "reached"),
    [("caused_by", ["cause"]), ("fixes", ["fix"]), ("entities", ["sibling"]), ("unknown", [])],
)
def test_recall_follows_one_hop_of_a_type_in_either_direction(linked, mode, kind, reached):
    hit, *more = linked.recall(**asking("outage", mode), k=1, follow=[kind], explain=True)
    assert (hit.id, hit.via) == ("hit", "")
    assert [(each.id, each.via, each.link) for each in more] == [
        (id, "hit", kind) for id in reached
    ]


def test_links_add_at_most_k_and_obey_scope_filter_and_retraction(linked):
    def reached(**options):
        return sorted(ids(linked.recall("outage", mode="keyword", follow=True, **options)[1:]))

    assert reached() == ["cause", "fix", "lesson", "log", "sibling"]
    assert len(reached(k=2)) == 2
    linked.retract("cause")
    assert reached(task="t8", where={"id": {"$ne": "log"}}) == ["lesson", "sibling"]


def test_even_a_reader_of_all_users_is_led_from_no_user_to_another(team):
    links = {
        "relations": {"about": ["hit", "other"]},
        "entities": ["db"],
        "evidence": ["hit", "other"],
    }
    say(team, "outage", id="hit", user="ada", **links)
    say(team, "private", id="other", user="kim", **links, **FAR)
    say(team, "shared", id="shared", entities=["db"], **FAR)
    assert ids(team.recall("outage", mode="keyword", follow=True, all_users=True)) == [
        "hit",
        "shared",
    ]
