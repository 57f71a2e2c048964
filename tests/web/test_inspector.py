"""The inspector's pages and forms, read as HTML."""

import html
import re

import pytest

from recalld import Verify
from recalld.web.inspector import sign_ins
from recalld.web.inspector.routes import FORMS, PAGES
from tests.data import DAY, ids, scattered, table
from tests.network import bearing

EAST, NORTH = [1, 0], [0, 1]


def page(site, path, **fields):
    return site.web.get(path, params=fields)


def submit(site, action, **fields):
    return site.web.post(action, data=fields, headers={"Origin": site.url}, follow_redirects=True)


def target(response, start):
    """The first link or form on the page that leads there."""
    found = re.search(rf'(?:href|action)="({start}[^"]*)"', response.text)
    return found and html.unescape(found[1])


def next_page(response):
    found = re.search(r'rel="next" href="([^"]*)"', response.text)
    return found and html.unescape(found[1])


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def sign_in(locked, **rights):
    return submit(locked, "/sign-in", key=locked.server.new_key(**rights))


def test_stored_text_stays_text_on_every_page(site):
    markup = "\"'><u>x</textarea>"
    team, names = site.db.team(markup), dict.fromkeys(["user", "task", "agent"], markup)
    team.open_session(markup, **names)
    fields = names | {"key": markup, "session": markup, "metadata": {markup: markup}}
    fields |= {"evidence": [markup * 2], "relations": {markup: markup}, "entities": [markup]}
    team.remember(markup, id=markup, vector=EAST, verify=Verify(markup, DAY), **fields)
    team.remember(markup * 2, vector=EAST, **fields | {"agent": "rival"})
    team.close_session(markup, user=markup, outcome=markup, done=[markup], vector=EAST)
    trace = team.recall(markup, vector=EAST, where={"task": markup}, **names).trace_id

    asked = {"team": markup, "user": markup, "id": markup, "trace": trace, "find": markup}
    responses = [page(site, path, **asked) for path in PAGES]
    responses.append(submit(site, "/recall", text=markup, vector="[1, 0]", **asked))
    for response in responses:
        assert response.status_code == 200, response.url
        assert "&lt;u&gt;x" in response.text
        assert "<u>" not in response.text
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_every_page_copes_with_a_missing_team_and_makes_none(site, team):
    codes = {p: page(site, p, team=team.name, id="a", trace="b").status_code for p in PAGES}
    assert codes == dict.fromkeys(PAGES, 200) | {"/memory": 404, "/trace": 404}
    assert team.name not in site.db.teams()


def test_memories_come_in_pages_that_keep_their_filter(site, team):
    team.load(table(scattered(120), user=["ada", "bob"] * 60))
    first = page(site, "/memories", team=team.name, user="ada", where='{"kind": "fact"}')
    second = site.web.get(next_page(first))
    shown = [re.findall(r"\bm\d+\b", words(each)) for each in (first, second)]
    assert (len(shown[0]), next_page(second)) == (50, None)
    assert shown[0] + shown[1] == [f"m{number}" for number in range(0, 120, 2)]
    assert "not valid JSON" in words(page(site, "/memories", team=team.name, where="{"))


def test_a_long_timeline_shows_its_end_and_leads_back(site, team):
    for number in range(1, 31):
        team.remember(f"take {number}.", id="a", vector=EAST)
    latest = page(site, "/memory", team=team.name, id="a")
    earlier = site.web.get(target(latest, r"/memory\?after="))
    assert ("take 30." in latest.text, "take 1." in latest.text) == (True, False)
    assert "take 1." in earlier.text


def test_a_memory_is_corrected_verified_and_retracted_but_not_from_a_stale_page(site, team):
    team.remember("the log", id="log", vector=NORTH, user="ada")
    team.remember("Oslo", id="city", vector=EAST, user="ada", evidence=["log"])
    first = page(site, "/memory", team=team.name, id="city", user="ada")
    assert "Evidence the log" in words(first)

    second = submit(site, target(first, "/correct"), text="Lima\r\nPeru", vector="[1, 1]")
    assert team.get("city", user="ada").text == "Lima\nPeru"
    assert "v1 superseded Oslo" in words(second)
    assert submit(site, target(first, "/retract")).status_code == 409
    submit(site, target(second, "/verify"), reason="asked")
    assert team.get("city", user="ada").reason == "asked"
    last = submit(site, target(second, "/retract"), reason="moved", outdated="on")
    assert "v2 outdated" in words(last)
    assert team.get("city", user="ada") is None


def test_a_ruling_empties_the_queue_and_shows_in_the_timeline(site, team):
    for agent, day in [("ci", "Tuesday"), ("scout", "Thursday")]:
        team.remember(day, key="day", agent=agent, vector=EAST, user="ada")
    queue = page(site, "/conflicts", team=team.name)
    assert re.search("Thursday current .* Tuesday rival", words(queue))
    assert (
        "the calendar" in submit(site, target(queue, "/rule"), winner=1, reason="the calendar").text
    )
    assert [memory.text for memory in team.list(user="ada")] == ["Tuesday"]
    assert "No open conflicts" in page(site, "/conflicts", team=team.name).text


def test_the_playground_and_its_trace_say_why_not(site, team):
    team.remember("near", id="near", vector=EAST)
    team.remember("far", id="far", vector=[1, 1], source="inferred")
    answer = submit(site, "/recall", team=team.name, vector="[1, 1]", k=1, id="near")
    assert "near : outranked" in words(answer)
    assert "0.950 1.000 1.000 0.950 cosine 1.00" in words(answer)
    trace = target(page(site, "/traces", team=team.name), r"/trace\?")
    assert re.search(
        "outranked.* Hits .* far .* Runners-up .* near", words(site.web.get(f"{trace}&id=near"))
    )
    assert "K must be from 1" in submit(site, "/recall", team=team.name, vector="[1]", k=0).text


def test_an_erasure_needs_confirming_and_takes_only_what_it_names(site, team):
    def erase(*ticked, **name):
        action = target(page(site, "/erase", team=team.name, **name), "/erase")
        submit(site, action, **dict.fromkeys(ticked, "on"))
        return [(memory.user or "", memory.id) for memory in team.list(all_users=True)]

    stored = [("", "a"), ("ada", "a"), ("ada", "b"), ("bob", "a"), ("", "c")]
    for user, id in stored:
        team.remember(id=id, user=user, vector=EAST)
    assert erase(id="a") == erase("confirmed") == stored
    assert erase("confirmed", "everywhere", id="a") == stored[1:]
    assert erase("confirmed", id="a", user="bob") == [*stored[1:3], ("", "c")]
    assert erase("confirmed", user="ada") == [("", "c")]


@pytest.mark.parametrize("headers", [{}, {"Origin": "http://127.0.0.1:1"}])
def test_no_form_is_taken_from_elsewhere(site, team, headers):
    team.remember(id="a", vector=EAST)
    fields = {"team": team.name, "id": "a", "confirmed": "on"}
    for path in [*FORMS, "/sign-in", "/sign-out"]:
        assert site.web.post(path, data=fields, headers=headers).status_code == 403
    assert ids(team.list()) == ["a"]


def test_each_page_and_form_asks_a_stranger_to_sign_in(locked):
    for response in [*(page(locked, p) for p in PAGES), *(submit(locked, p) for p in FORMS)]:
        assert (response.status_code, target(response, "/sign-in")) == (401, "/sign-in")
    assert "unknown, or revoked" in submit(locked, "/sign-in", key="wrong").text


@pytest.mark.parametrize(
    ("back", "place"), [("/team?team=a", "/team?team=a"), ("//other.example", "/"), ("/\\a", "/")]
)
def test_signing_in_leads_back_here_with_a_cookie_that_is_no_key(locked, back, place):
    secret = locked.server.new_key(role="read", all_teams=True)
    form, headers = {"key": f" {secret}\n", "back": back}, {"Origin": locked.url}
    response = locked.web.post("/sign-in", data=form, headers=headers)
    cookie = response.headers["Set-Cookie"]
    assert response.headers["Location"] == place
    assert ("HttpOnly" in cookie, "SameSite=strict" in cookie, secret in cookie) == (1, 1, 0)
    assert (page(locked, "/").status_code, locked.web.post("/v1/ListTeams").status_code) == (
        200,
        401,
    )


def test_a_sign_in_ends_by_signing_out_by_revocation_and_with_time(locked, monkeypatch):
    key = locked.db.create_key(role="read", all_teams=True)
    submit(locked, "/sign-in", key=key.secret)
    kept = dict(locked.web.cookies)
    submit(locked, "/sign-out")
    locked.web.cookies.update(kept)
    assert page(locked, "/").status_code == 401

    locked.web.cookies.clear()
    assert submit(locked, "/sign-in", key=key.secret).status_code == 200
    locked.db.revoke_key(key.key.id)
    assert page(locked, "/").status_code == 401

    monkeypatch.setattr(sign_ins, "LIFETIME", -1)
    assert sign_in(locked, role="read", all_teams=True).status_code == 401


def test_a_key_for_one_user_of_one_team_sees_only_that(locked):
    ours, theirs = locked.db.team("ours"), locked.db.team("theirs")
    for team, user, word in [
        (theirs, "ada", "hidden"),
        (ours, "ada", "own"),
        (ours, "bob", "hidden"),
    ]:
        team.open_session(word, user=user)
        for agent in ("ci", "scout"):
            team.remember(f"{word} {agent}", key="k", agent=agent, user=user, vector=EAST)
        trace = team.recall(word, vector=EAST, user=user).trace_id
    (bobs,) = (memory.id for memory in ours.list(user="bob"))
    ours.remember("for all", id="shared", vector=EAST)

    home = sign_in(locked, role="write", teams=["ours"], user="ada")
    assert ("ours" in home.text, "theirs" in home.text, "Latency" in home.text) == (1, 0, 0)
    for path in ("/memories", "/sessions", "/conflicts", "/traces"):
        assert re.search(r"\bown\b", words(page(locked, path, team="ours")))
    for scope in ({"team": "ours"}, {"team": "ours", "user": "bob"}, {"team": "theirs"}):
        seen = [page(locked, path, **scope) for path in PAGES]
        seen += [page(locked, path, id=bobs, trace=trace, **scope) for path in PAGES]
        seen.append(submit(locked, "/recall", vector="[1, 0]", **scope))
        assert not any("hidden" in words(each) or each.status_code >= 500 for each in seen)

    assert target(page(locked, "/memory", team="ours", id="shared"), "/retract") is None
    assert submit(locked, "/retract", team="ours", id="shared").status_code == 403


def test_a_key_in_the_header_needs_no_sign_in(locked):
    key = bearing(locked.server.new_key(role="read", all_teams=True))
    assert "Latency" in locked.web.get("/", headers=key).text
