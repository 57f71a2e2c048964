"""Which texts a keyword query finds."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld import InvalidArgumentError
from recalld.model.limits import QUERY_LENGTH
from recalld.text.words import DEFAULT_LANGUAGE, analyzer_for
from tests.data import QUERY, ids, write_texts

UUID = "3f2b8c1e-9d4a-4e7b-a6c5-0b1d2e3f4a5b"


def found(team, query):
    return [hit.text for hit in team.recall(query, mode="keyword")]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("deploying", "We deployed it."),
        ("policy", "Two policies apply"),
        ("runner", "the runner's cache"),
        ("POSTGRES", "postgres"),
        ("cafe", "Le CAFÉ"),
        ("café", "the cafe"),
        ("résumé", unicodedata.normalize("NFD", "résumé")),
        ("STRASSE", "Straße"),
        ("lodz", "Łódź"),
        ("istanbul", "İstanbul"),
        ("οδος", "ΟΔΌΣ"),
        ("елка", "Ёлка"),
        ("viet", "Việt Nam"),
        ("api", "\uff21\uff30\uff29"),
        ("database", "data\u00adbase"),
        ("don't", "Don\u2019t"),
        ("homme", "l'homme"),
    ],
)
def test_endings_case_and_accents_do_not_matter(team, query, text):
    write_texts(team, [text, "something else"])
    assert found(team, query) == [text]


@pytest.mark.parametrize(
    ("query", "text", "other"),
    [
        ("数据", "我们的数据库在上海", "今天天气很好"),
        ("猫", "我的猫很可爱", "我的狗很可爱"),
        ("postgres", "数据库是Postgres十六版", "数据库很快"),
        ("東京", "来週東京へ行きます", "京都の東にあります"),
        ("サーバー", "新しいサーバーを買った", "スーパーで買った"),
        ("ข้าว", "ฉันชอบกินข้าวผัด", "เขามีแมวสีขาว"),
        ("서울", "저는 서울에서 살아요", "저는 부산에서 살아요"),
        ("काम", "मुझे काम पसंद है", "पानी कम है"),
        ("किताब", "यह किताब नई है।", "यह घर नया है।"),
        ("كتاب", "هذا كِتَاب جديد", "هذا بيت جديد"),
        ("مدرسة", "أين مدرسة؟", "أين سيارة؟"),
        ("שלום", "שָׁלוֹם", "תודה"),
    ],
)
def test_other_scripts_work_with_no_setting(team, query, text, other):
    write_texts(team, [text, other])  # A tie would go to the other, which is newer.
    assert found(team, query)[0] == text


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("don't", "We don't deploy on Fridays"),
        (r"C:\tmp\x", r"The dump is in C:\tmp\x for now"),
        ("(a", "Take (a) or (b)"),
        ("the", "Restart the worker"),
        (UUID, f"Order {UUID} failed"),
        ("上海", "我们的数据库在上海机房"),
        ('"quota" AND -x* OR', "Raise quota"),
        ("🚀", "Shipped🚀"),
    ],
)
def test_no_query_is_syntax(team, query, text):
    write_texts(team, [text, "something else"])
    assert found(team, query) == [text]
    assert team.recall(query, vector=QUERY)[0].text == text


def test_stop_words_count_only_in_a_query_that_has_no_others(team):
    write_texts(team, ["what is the", "backup"])
    assert found(team, "What is the backup?") == ["backup"]
    assert found(team, "What is the") == ["what is the"]


def test_changing_the_language_changes_how_the_stored_texts_are_read(store):
    write_texts(store.team, ["die Häuser", "die Katze"])
    assert store.team.optimize().language == "english"
    write_texts(store.team, ["den Häusern"], prefix="tail")
    assert found(store.team, "Haus") == []

    assert store.team.configure(language="german").language == "german"
    write_texts(store.team, ["des Hauses"], prefix="later")
    for team in store.at_each_stage():
        assert sorted(found(team, "die Haus")) == ["den Häusern", "des Hauses", "die Häuser"]

    store.team.configure(language="none")
    assert found(store.team, "Haus") == []
    assert found(store.team, "hauser") == ["die Häuser"]


def test_a_language_belongs_to_one_team(store):
    store.db.team("other").configure(language="none")
    for team in (store.team, store.db.team("other")):
        write_texts(team, ["deployed"])
    assert found(store.team, "deploying") == ["deployed"]
    assert found(store.db.team("other"), "deploying") == []


def test_an_unknown_language_is_refused_with_the_known_ones(team):
    with pytest.raises(InvalidArgumentError, match=r"german.*klingon"):
        team.configure(language="klingon")


PIECES = st.text(max_size=6) | st.sampled_from(
    [*" _-./\\:@'(*\0", "aB", "7f", "\u0301", "\u200d", "数", "ก้", "in May", "9999 years ago"]
)


@pytest.fixture(scope="module")
def scratch_team(shared_db):
    team = shared_db.team("any text")
    write_texts(team, ["one note", "another note"])
    return team


def check_any_query(team, text):
    team.remember(text, vector=QUERY, id="itself")
    hits = team.recall(text, vector=QUERY)
    assert len(hits) == 3
    assert all(0 <= hit.relevance <= 1 for hit in hits)
    has_words = bool(analyzer_for(DEFAULT_LANGUAGE).words(text))
    assert ("itself" in ids(team.recall(text, mode="keyword"))) == has_words


@settings(max_examples=100)
@given(st.lists(PIECES, max_size=8).map("".join).filter(str.strip))
def test_any_text_is_a_query_and_finds_itself_if_it_has_words(scratch_team, text):
    check_any_query(scratch_team, text)


@pytest.mark.parametrize("piece", ["a", "a1", "aB", "/a", "a_", "-", "a\u0301", "数", "1 ", "may "])
def test_the_longest_query_does_not_send_a_pattern_backtracking(scratch_team, piece):
    check_any_query(scratch_team, piece * (QUERY_LENGTH // len(piece)))
