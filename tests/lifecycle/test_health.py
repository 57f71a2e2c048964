from tests.data import DAY, QUERY, ids, say, scattered, table
from tests.lifecycle.stories import note, use


def finding(team, name):
    (found,) = (each for each in team.health() if each.name == name)
    return found.value, found.is_concern, set(ids(found.examples))


def test_a_sound_team_has_no_concern(team):
    team.load(table(vectors := scattered(30)))
    for vector in vectors:
        team.recall(vector=vector)
    assert [(found.value, found.is_concern) for found in team.health()] == [(0, False)] * 7


def test_reliance_on_stale_claims_is_found(team, clock):
    note(team, "old")
    clock.now += 1000 * DAY
    note(team, "new")
    for id in ["old", "new"] * 10:
        use(team, id)
    assert finding(team, "stale_reliance") == (0.5, True, {"old"})


def test_inference_without_evidence_is_found_but_two_cases_are_no_concern(team):
    note(team, "bare", source="inferred")
    note(team, "cited", source="inferred", evidence=["bare"])
    assert finding(team, "unsupported_inference") == (0.5, False, {"bare"})


def test_recall_across_tasks_is_found(team):
    note(team, "best", task="a", vector=QUERY)
    note(team, "stray", task="b")
    for task in [None, "a"] * 10:
        team.recall(vector=QUERY, task=task)
    assert finding(team, "cross_task_recall") == (0.5, True, {"stray"})


def test_one_memory_that_answers_everything_is_found(team):
    team.load(table(scattered(20)))
    note(team, "hub", vector=QUERY)
    for noise in scattered(20, seed=1):
        team.recall(vector=QUERY + 0.1 * noise)
    assert finding(team, "repetition") == (1, True, {"hub"})


def test_one_sided_outcomes_are_found_with_those_that_are_passed_over(team):
    note(team, "won", outcome="success")
    note(team, "lost", outcome="failure")
    for _ in range(20):
        use(team, "won")
    assert finding(team, "one_sided_outcomes") == (1, True, {"lost"})


def test_importance_inflation_is_found(team):
    team.load(table(scattered(20), importance=[9] * 6 + [5] * 14))
    assert finding(team, "importance_inflation") == (0.3, True, {f"m{n}" for n in range(6)})


def test_the_conflict_rate_is_found(team):
    note(team, "calm", key="plan")
    disputed = say(team, "Oslo", key="city", agent="ci")
    say(team, "Lima", key="city", agent="scout")
    assert finding(team, "conflict_rate") == (0.5, False, {disputed.id})
